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
	// maxProvenDestinations bounds batchLink.proven.
	maxProvenDestinations = 4096
)

// batchLink sends transactions on a socket of their own.
//
// Inside a transaction, messages ask for no answer, because KahaDB syncs its
// journal for each one that does. The price is that a broker short of memory
// stops reading the socket, and would not see a rollback. So the commit is asked
// for only after a Flush shows that every message was taken, and a batch that
// stalls is undone by dropping the socket, which no consumer shares.
type batchLink struct {
	*sender
	// proven holds the destinations that have accepted a message on this link. The first
	// message for any other does ask for an answer, so that a refusal names its message.
	proven map[jms.Destination]bool
}

func openBatchLink(ctx context.Context, c *connection) (*batchLink, error) {
	options := c.link.options
	options.clientID, options.survivesErrors = "", true
	// A stalled batch keeps its broker memory until a heartbeat finds the socket gone,
	// which must happen before the next batch runs out of time.
	options.inactivityTimeout = max(minInactivity, min(options.inactivityTimeout, options.requestTimeout/2))
	side, err := c.dialSide(ctx, options)
	if err != nil {
		return nil, err
	}
	sender, err := newSender(ctx, side)
	if err != nil {
		c.dropSide(ctx, side)
		return nil, err
	}
	return &batchLink{sender: sender, proven: map[jms.Destination]bool{}}, nil
}

func (b *batchLink) healthy() bool { return b.link.err() == nil && b.link.fault.Load() == nil }

func (b *batchLink) commit(ctx context.Context, messages []*jms.Message) ([]string, error) {
	if ctx.Err() != nil {
		return nil, jms.RolledBack(ctx.Err())
	}
	defer b.reset()
	var transaction wire.TransactionID
	b.frames, transaction = b.link.begin(b.frames)

	keepLink := context.AfterFunc(ctx, func() { b.link.abandon(ctx.Err()) })
	ids, err := b.stage(messages, &transaction)
	if !keepLink() {
		<-b.link.done
		return nil, jms.RolledBack(ctx.Err())
	}
	if fault := b.link.fault.Load(); fault != nil && err == nil {
		err = jms.RolledBack(fault)
	}
	if err != nil {
		return nil, b.undo(transaction, err)
	}
	if err := b.link.commit(ctx, nil, transaction); err != nil {
		return nil, err
	}
	if fault := b.link.fault.Load(); fault != nil {
		// Only a broker with rollbackOnlyOnAsyncException turned off gets here.
		return nil, jms.Because(jms.ErrOutcomeUnknown, "the outcome is unknown, as the broker committed after failing a message", fault)
	}
	return ids, nil
}

// stage returns once the broker has taken every message into the transaction.
func (b *batchLink) stage(messages []*jms.Message, transaction *wire.TransactionID) ([]string, error) {
	ctx := context.Background() // The caller's context ends the link instead, which also ends a blocked write.
	ids := make([]string, len(messages))
	for i := 0; i < len(messages); i++ {
		m := messages[i]
		var header wire.Header
		if !b.proven[m.Destination] {
			header.RequestResponse(b.link.nextRequestID())
		}
		var err error
		if ids[i], err = b.appendMessage(m, header, transaction); err != nil {
			return nil, &jms.BatchError{Index: i, Err: err}
		}
		switch {
		case header.ResponseRequired:
			err = b.link.exchange(ctx, b.frames, header.CommandID)
			if err != nil && strings.Contains(err.Error(), "Send transaction completed while waiting for space") {
				// The broker drops a transacted message that wanted an answer and had to wait for memory.
				// It got past the access check, so it goes again like the rest, asking for none.
				err, i = nil, i-1
			}
			b.prove(m.Destination, err == nil)
		case len(b.frames) >= flushSize:
			err = b.link.write(b.frames)
		default:
			continue
		}
		if b.frames = b.frames[:0]; err != nil {
			return nil, &jms.BatchError{Index: i, Err: err}
		}
	}
	err := b.link.requestAfter(ctx, b.frames, &wire.Flush{})
	b.frames = b.frames[:0]
	return ids, err
}

func (b *batchLink) prove(d jms.Destination, accepted bool) {
	if len(b.proven) == maxProvenDestinations {
		clear(b.proven)
	}
	b.proven[d] = accepted
}

// undo ends a transaction that failed before its commit, and says how it failed.
func (b *batchLink) undo(transaction wire.TransactionID, cause error) error {
	if broken := b.link.err(); broken != nil {
		if b.link.stalled.Load() {
			return jms.RolledBack(broken)
		}
		return unconfirmed("the transaction", broken)
	}
	// The frames not yet written may include the one that begins the transaction.
	err := b.link.requestAfter(context.Background(), b.frames, &wire.TransactionInfo{ID: transaction, Action: wire.Rollback})
	if err != nil {
		b.link.abandon(errors.Join(cause, err))
	}
	return cause
}
