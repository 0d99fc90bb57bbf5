//go:build cgo && (linux || darwin)

package solace

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/solace/ccsmp"
)

// minPollWait is how long Poll waits, on top of two round trips. Solace never says that an endpoint is empty.
const minPollWait = 250 * time.Millisecond

func (c *connection) NewConsumer(_ context.Context, source jms.Source) (jms.Consumer, error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	if source.Destination.IsTemporary() && !c.owns(source.Destination) {
		return nil, jms.Errorf(jms.ErrRejected, "%s belongs to another connection", source.Destination)
	}
	switch {
	case c.direct:
		return c.newDirectConsumer(source)
	case source.Transacted:
		return c.newTransactedConsumer(source)
	}
	return c.newFlowConsumer(source)
}

// ledger is what the three kinds of consumer share: the deliveries that are out, each with
// the kind's own means to settle it, and the ways in which a consumer ends.
type ledger[Handle any] struct {
	connection *connection
	source     jms.Source
	pollWait   time.Duration
	// changed wakes Receive.
	changed chan struct{}
	// failure is set before ended is closed.
	endOnce sync.Once
	failure error
	ended   chan struct{}

	mu        sync.Mutex
	window    int
	lastTag   jms.Tag
	unsettled map[jms.Tag]Handle
	// ready holds the deliveries that Receive has not yet returned.
	ready      []jms.Delivery
	readyBytes int
}

func newLedger[Handle any](c *connection, source jms.Source) *ledger[Handle] {
	return &ledger[Handle]{
		connection: c, source: source, window: source.Window, pollWait: minPollWait,
		changed: make(chan struct{}, 1), ended: make(chan struct{}), unsettled: map[jms.Tag]Handle{},
	}
}

func (l *ledger[Handle]) wake() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// end reports whether it was this call that ended the consumer.
func (l *ledger[Handle]) end(cause error) (first bool) {
	l.endOnce.Do(func() {
		l.failure, first = cause, true
		close(l.ended)
	})
	return first
}

func (l *ledger[Handle]) onDown(cause *ccsmp.Error) {
	l.end(jms.Because(jms.ErrUnavailable, "the broker ended the consumer", classify(cause)))
}

func (l *ledger[Handle]) err() error {
	if isClosed(l.ended) {
		return l.failure
	}
	return l.connection.Err()
}

// arrive copies a message out of the library, and gives the bytes that now wait for Receive.
func (l *ledger[Handle]) arrive(native ccsmp.Message, receipt ccsmp.Receipt, handle Handle) (waiting int) {
	m := fromNative(native, receipt)
	defer l.wake()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastTag++
	l.unsettled[l.lastTag] = handle
	l.ready, l.readyBytes = append(l.ready, jms.Delivery{Message: m, Tag: l.lastTag}), l.readyBytes+m.Size()
	return l.readyBytes
}

// take removes up to most of the ready deliveries.
func (l *ledger[Handle]) take(most int) []jms.Delivery {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := slices.Clone(l.ready[:min(most, len(l.ready))])
	for _, delivery := range taken {
		l.readyBytes -= delivery.Message.Size()
	}
	clear(l.ready[:len(taken)])
	l.ready = l.ready[len(taken):]
	return taken
}

// await is one wait of Receive. It returns nil when there may be something new, or the link has broken.
func (l *ledger[Handle]) await(ctx context.Context, on *link) error {
	select {
	case <-l.changed:
	case <-on.broken:
	case <-l.ended:
	case <-l.connection.done:
	case <-ctx.Done():
	}
	return cmp.Or(ctx.Err(), l.err())
}

// poll gives a receive the wait of a Poll.
func (l *ledger[Handle]) poll(ctx context.Context, receive func(context.Context) ([]jms.Delivery, error)) ([]jms.Delivery, error) {
	brief, cancel := context.WithTimeout(ctx, l.pollWait)
	defer cancel()
	deliveries, err := receive(brief)
	if err != nil && brief.Err() != nil {
		return nil, cmp.Or(ctx.Err(), l.err())
	}
	return deliveries, err
}

// lookUp gives the tags' handles or, if one is not out, an error.
func (l *ledger[Handle]) lookUp(tags []jms.Tag) ([]Handle, error) {
	if err := l.err(); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	tags = slices.Sorted(slices.Values(tags))
	handles := make([]Handle, len(tags))
	for i, tag := range tags {
		var out bool
		if handles[i], out = l.unsettled[tag]; !out || (i > 0 && tag == tags[i-1]) {
			return nil, jms.Errorf(jms.ErrRejected, "delivery %d is not out with this consumer", tag)
		}
	}
	return handles, nil
}

func (l *ledger[Handle]) forget(tags []jms.Tag) {
	defer l.wake()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, tag := range tags {
		delete(l.unsettled, tag)
	}
}

// refuse answers the way of settling that the consumer was not opened for.
func (l *ledger[Handle]) refuse(way string) error {
	if err := l.err(); err != nil {
		return err
	}
	return jms.Errorf(jms.ErrUnsupported, "this consumer was not opened to settle by %s", way)
}

// errGap ends a consumer that cannot go on unharmed after the library has reconnected.
var errGap = jms.Errorf(jms.ErrUnavailable, "the link to Solace broke, and only a listener on a durable endpoint, with no transaction, can go on after that")
