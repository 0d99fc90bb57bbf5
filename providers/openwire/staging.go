package openwire

import (
	"cmp"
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
	shortOfMemory         = "the transaction was rolled back, as the broker was short of memory"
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
	// inFlight says that the link failed before the broker was known to have read every message.
	inFlight bool
}

func newStager(ctx context.Context, l *link) (*stager, error) {
	sender, err := newSender(ctx, l)
	if err != nil {
		return nil, err
	}
	return &stager{sender: sender, proven: map[jms.Destination]bool{}}, nil
}

// withStager lends the link's own stager, for work that must share a transaction with the link's consumers.
func (l *link) withStager(work func(*stager) ([]string, error)) ([]string, error) {
	l.staging.Lock()
	defer l.staging.Unlock()
	if l.stager == nil {
		var err error
		if l.stager, err = newStager(context.Background(), l); err != nil {
			return nil, err
		}
	}
	defer l.stager.reset()
	return work(l.stager)
}

// question is a message whose answer is collected after the rest have been written.
type question struct {
	index  int
	answer *answer
}

// stage writes s.frames and the messages, and returns once the broker has taken them all into the transaction.
// Unless the link has failed, the broker has then dealt with all that was written, whatever the result.
func (s *stager) stage(messages []*jms.Message, transaction wire.Object) ([]string, error) {
	ids, questions, err := s.write(messages, transaction)
	served := s.link.roundTrip(context.Background(), s.frames)
	s.frames, s.inFlight = s.frames[:0], served != nil
	return ids, cmp.Or(collect(questions), err, served)
}

func (s *stager) write(messages []*jms.Message, transaction wire.Object) (ids []string, questions []question, err error) {
	ctx := context.Background() // Only the end of the link ends a blocked write.
	ids = make([]string, len(messages))
	// Artemis reports a failure only in an answer, and syncs nothing for one.
	artemis, vetted := s.link.artemis.Load(), vettedSet{}
	// Classic prepares an XA branch although it failed a message that asked for no answer.
	_, inBranch := transaction.(*wire.XID)
	for i := 0; i < len(messages); i++ {
		m := messages[i]
		// A temporary destination may go at any time, so it is never proven. It has no journal to sync.
		pipelined := artemis || m.Destination.IsTemporary()
		var header wire.Header
		if pipelined || inBranch || !s.proven[m.Destination] {
			header.RequestResponse(s.link.nextRequestID())
		}
		if err = s.admit(ctx, m, vetted); err == nil {
			ids[i], err = s.appendMessage(ctx, m, header, transaction)
		}
		if err != nil {
			return nil, questions, &jms.BatchError{Index: i, Err: err}
		}
		if pipelined {
			questions = append(questions, question{index: i, answer: s.link.expect(header.CommandID)})
		}
		switch {
		case header.ResponseRequired && !pipelined:
			if _, err = s.link.exchange(ctx, s.frames, header.CommandID); droppedForMemory(err) {
				// It got past the access check, so it goes again like the rest.
				err, i = nil, i-1
			}
			s.prove(m.Destination, err == nil)
		case len(s.frames) >= flushSize:
			err = s.link.write(s.frames)
		default:
			continue
		}
		if s.frames = s.frames[:0]; err != nil {
			return nil, questions, &jms.BatchError{Index: i, Err: err}
		}
	}
	return ids, questions, nil
}

// collect gives the first failure. It waits for every answer all the same, as a message
// that the broker still holds back for memory could otherwise join the next transaction.
func collect(questions []question) (first error) {
	overtaken, latest := false, uint64(0)
	for _, q := range questions {
		_, err := q.answer.await(context.Background())
		switch q.answer.forget(); {
		case first != nil:
		case err == nil:
			overtaken, latest = overtaken || q.answer.rank < latest, q.answer.rank
		case droppedForMemory(err):
			first = jms.Because(jms.ErrRolledBack, shortOfMemory, err)
		default:
			first = &jms.BatchError{Index: q.index, Err: err}
		}
	}
	if first == nil && overtaken {
		return jms.Errorf(jms.ErrRolledBack, "%s, and let a message overtake one that it held back", shortOfMemory)
	}
	return first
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
	if err := s.link.request(context.Background(), s.link.step(&transaction, wire.Rollback)); err != nil {
		s.link.abandon(errors.Join(cause, err))
	}
}
