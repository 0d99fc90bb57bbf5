package openwire

import (
	"context"
	"errors"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

const (
	// flushSize is how many bytes of frames gather before they are written, so that
	// the broker works on a batch while its rest is being encoded.
	flushSize = 32 << 10
	// maxProvenDestinations bounds stager.proven.
	maxProvenDestinations = 4096
)

// stager puts messages into transactions.
//
// Most of them ask for no answer, because KahaDB syncs its journal for each one that
// does. The price is that a broker short of memory stops reading the socket, and would
// not see a rollback. So a commit is asked for only after a round trip has shown that
// every message was taken, and a transaction that stalls is undone by dropping the socket.
type stager struct {
	*sender
	// proven holds the destinations that have accepted a message on this link. The first
	// message for any other does ask for an answer, so that a refusal names its message.
	proven map[jms.Destination]bool
}

func newStager(ctx context.Context, l *link) (*stager, error) {
	sender, err := newSender(ctx, l)
	if err != nil {
		return nil, err
	}
	return &stager{sender: sender, proven: map[jms.Destination]bool{}}, nil
}

// question is a message whose answer is collected after the rest have been written.
type question struct {
	index  int
	answer *answer
}

// stage writes s.frames and the messages, and returns once the broker has taken them all into the transaction.
func (s *stager) stage(messages []*jms.Message, transaction wire.Object) ([]string, error) {
	ctx := context.Background() // Only the end of the link ends a blocked write.
	ids := make([]string, len(messages))
	var questions []question
	defer func() {
		for _, q := range questions {
			q.answer.forget()
		}
	}()
	for i := 0; i < len(messages); i++ {
		m := messages[i]
		var header wire.Header
		if !s.proven[m.Destination] {
			header.RequestResponse(s.link.nextRequestID())
		}
		var err error
		if ids[i], err = s.appendMessage(m, header, transaction); err != nil {
			return nil, &jms.BatchError{Index: i, Err: err}
		}
		// A temporary destination may go at any time, so it is never proven. It has no journal to sync.
		pipelined := m.Destination.IsTemporary()
		if pipelined {
			questions = append(questions, question{index: i, answer: s.link.expect(header.CommandID)})
		}
		switch {
		case header.ResponseRequired && !pipelined:
			if err = s.link.exchange(ctx, s.frames, header.CommandID); droppedForMemory(err) {
				// It got past the access check, so it goes again like the rest, asking for no answer.
				err, i = nil, i-1
			}
			s.prove(m.Destination, err == nil)
		case len(s.frames) >= flushSize:
			err = s.link.write(s.frames)
		default:
			continue
		}
		if s.frames = s.frames[:0]; err != nil {
			return nil, &jms.BatchError{Index: i, Err: err}
		}
	}
	err := s.link.roundTrip(ctx, s.frames)
	if s.frames = s.frames[:0]; err != nil {
		return nil, err
	}
	for _, q := range questions {
		if _, err := q.answer.await(ctx); droppedForMemory(err) {
			return nil, jms.Because(jms.ErrRolledBack, "the transaction was rolled back, as the broker was short of memory", err)
		} else if err != nil {
			return nil, &jms.BatchError{Index: q.index, Err: err}
		}
	}
	return ids, nil
}

// droppedForMemory reports what Classic does with a transacted message that wanted an answer and had to wait for memory.
func droppedForMemory(err error) bool {
	return err != nil && strings.Contains(err.Error(), "Send transaction completed while waiting for space")
}

func (s *stager) prove(d jms.Destination, accepted bool) {
	if len(s.proven) == maxProvenDestinations {
		clear(s.proven)
	}
	s.proven[d] = accepted
}

// rollBack ends a transaction that failed before its commit: by the broker's word, or else by dropping the link.
func (s *stager) rollBack(transaction wire.TransactionID, cause error) {
	// The frames not yet written may include the one that begins the transaction.
	if err := s.link.requestAfter(context.Background(), s.frames, s.link.step(&transaction, wire.Rollback)); err != nil {
		s.link.abandon(errors.Join(cause, err))
	}
}
