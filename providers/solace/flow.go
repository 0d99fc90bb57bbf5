//go:build cgo && (linux || darwin)

package solace

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/solace/ccsmp"
)

// maxHeadroom keeps the library's limit of unsettled messages close above their number. It tells
// the broker the difference in one byte, so at 256 it would say 0, and the flow would stall.
const maxHeadroom = maxWindow - 1

// minPausedBatch is the size from which a batch is settled with the flow stopped. Running, the
// library would write a frame for each message, to widen the broker's window by one.
const minPausedBatch = 8

// binding is one flow on one link.
type binding struct {
	flow *ccsmp.Flow
	link *link
	// out counts the messages that have arrived on it and are not being settled.
	out atomic.Int64
	// limit is what the library was last told that out may reach, or 0 while the flow is stopped.
	limit int
}

// spooled settles a message, but only on the binding that delivered it.
type spooled struct {
	on *binding
	id uint64
}

// flowConsumer receives guaranteed messages outside a transaction, and settles each on its own.
type flowConsumer struct {
	*ledger[spooled]

	// binding is held over each call on the flow, and guards the rest.
	binding sync.Mutex
	// bound is nil once the flow is destroyed.
	bound *binding
	// negative says that the flow takes negative outcomes.
	negative bool
}

func (c *connection) newFlowConsumer(source jms.Source) (jms.Consumer, error) {
	f := &flowConsumer{ledger: newLedger[spooled](c, source)}
	f.binding.Lock()
	defer f.binding.Unlock()
	if err := f.bind(); err != nil {
		_ = f.unbind() // The first failure is the one to report.
		return nil, err
	}
	c.join(f)
	return f, nil
}

func (f *flowConsumer) bind() error {
	c := f.connection
	properties, err := c.bindingFor(f.source, maxWindow)
	if err != nil {
		return err
	}
	b, asked := &binding{link: c.currentLink()}, time.Now()
	err = c.request(func() (err error) {
		f.negative = f.source.Rejecting || c.session.Can(ccsmp.NegativeOutcomes)
		b.flow, err = c.session.NewFlow(append(properties,
			ccsmp.Property{Key: ccsmp.FlowAckMode, Value: ccsmp.ClientAck},
			ccsmp.Property{Key: ccsmp.FlowMaxUnacked, Value: "1"},
			ccsmp.Property{Key: ccsmp.FlowAllowFailed, Value: onOff(f.negative)},
			ccsmp.Property{Key: ccsmp.FlowAllowRejected, Value: onOff(f.source.Rejecting)},
		), ccsmp.Handlers{OnDown: f.onDown, OnMessage: func(native ccsmp.Message) {
			receipt := native.Receipt()
			b.out.Add(1)
			f.arrive(native, receipt, spooled{on: b, id: receipt.ID})
		}})
		return err
	})
	if err != nil {
		return err
	}
	f.bound, f.pollWait = b, minPollWait+2*time.Since(asked)
	return f.applyWindow()
}

func (f *flowConsumer) unbind() error {
	b := f.bound
	if f.bound = nil; b == nil {
		return nil
	}
	return f.connection.request(b.flow.Destroy)
}

// applyWindow must follow every change in the window or in what is out, and come before settling.
func (f *flowConsumer) applyWindow() error { return f.limitTo(f.window) }

// limitTo stops the flow for a window of 0, as the library knows no such limit.
func (f *flowConsumer) limitTo(window int) error {
	b := f.bound
	if b == nil {
		return cmp.Or(f.err(), error(errClosed))
	}
	was := b.limit
	if b.limit = min(window, int(b.out.Load())+f.headroom()); b.limit == was {
		return nil
	}
	return f.unlessBroken(f.connection.use(func() error {
		if b.limit == 0 {
			return b.flow.Stop()
		}
		if err := b.flow.SetMaxUnacked(int32(b.limit)); err != nil || was > 0 {
			return err
		}
		return b.flow.Start()
	}))
}

// headroom also enforces transport_window_size, which the library disregards when it is given a new limit.
func (f *flowConsumer) headroom() int {
	return min(cmp.Or(f.connection.transportWindow, maxWindow), maxHeadroom)
}

// unlessBroken drops the failure of a call that a break of the link cut short: Receive deals with the break.
func (f *flowConsumer) unlessBroken(err error) error {
	if err != nil && isClosed(f.bound.link.broken) {
		return f.err()
	}
	return err
}

func (f *flowConsumer) SetWindow(n int) error {
	f.binding.Lock()
	defer f.binding.Unlock()
	f.window = n
	return cmp.Or(f.err(), f.applyWindow())
}

func (f *flowConsumer) Receive(ctx context.Context) ([]jms.Delivery, error) {
	return f.receive(ctx, math.MaxInt)
}

func (f *flowConsumer) receive(ctx context.Context, most int) ([]jms.Delivery, error) {
	for {
		on, err := f.resume(ctx)
		if err != nil {
			return nil, err
		}
		if deliveries := f.take(most); len(deliveries) > 0 {
			f.binding.Lock()
			defer f.binding.Unlock()
			if err := f.applyWindow(); err != nil {
				f.end(err)
			}
			return deliveries, nil
		}
		if err := f.await(ctx, on); err != nil {
			return nil, err
		}
	}
}

// resume binds afresh after the library has reconnected, so that the broker delivers all that is
// unsettled again. The old ids may mean other messages on the new link, which may lead to another broker.
func (f *flowConsumer) resume(ctx context.Context) (*link, error) {
	f.binding.Lock()
	b := f.bound
	f.binding.Unlock()
	if b != nil && isClosed(b.link.broken) && (!isDurable(f.source) || !f.source.Resumable) {
		f.end(errGap)
	}
	if err := cmp.Or(ctx.Err(), f.err()); err != nil {
		return nil, err
	}
	if !isClosed(b.link.broken) {
		return b.link, nil
	}
	select {
	case <-f.connection.currentLink().established:
	case <-f.connection.done:
	case <-f.ended:
	case <-ctx.Done():
	}
	f.binding.Lock()
	defer f.binding.Unlock()
	if err := cmp.Or(ctx.Err(), f.err()); err != nil {
		return nil, err
	}
	// The library binds the old flow again by itself. Destroyed before the broker has answered
	// that, it is never unbound, and keeps its place on the endpoint from the new one. The
	// library's thread has sent that bind when it hands over the first answer, so the second follows the bind's.
	resumed := f.connection.currentLink()
	err := cmp.Or(f.connection.roundTrip(resumed), f.connection.roundTrip(resumed))
	if isClosed(resumed.broken) {
		return b.link, nil // The next round waits for the next link.
	}
	err = cmp.Or(err, f.unbind())
	for _, stale := range f.take(math.MaxInt) {
		f.forget([]jms.Tag{stale.Tag})
	}
	if err == nil {
		err = f.bind()
	}
	if err != nil {
		f.end(err)
		return nil, err
	}
	return f.bound.link, nil
}

func (f *flowConsumer) Poll(ctx context.Context) ([]jms.Delivery, error) {
	f.mu.Lock()
	out := len(f.unsettled) - len(f.ready)
	f.mu.Unlock()
	if err := f.SetWindow(out + 1); err != nil {
		return nil, err
	}
	deliveries, err := f.poll(ctx, func(ctx context.Context) ([]jms.Delivery, error) { return f.receive(ctx, 1) })
	_ = f.SetWindow(0) // The next call meets the same failure, and these deliveries must not be dropped for it.
	return deliveries, err
}

func (f *flowConsumer) Ack(_ context.Context, tags []jms.Tag) error {
	return f.settle(tags, ccsmp.Accepted)
}

func (f *flowConsumer) Reject(_ context.Context, tags []jms.Tag) error {
	if !f.source.Rejecting {
		return f.refuse("Reject")
	}
	return f.settle(tags, ccsmp.Rejected)
}

func (f *flowConsumer) Commit(context.Context, []jms.Tag) error { return f.refuse("Commit") }

// settle passes over the messages of a broken link, which come again.
func (f *flowConsumer) settle(tags []jms.Tag, outcome ccsmp.Outcome) error {
	f.binding.Lock()
	defer f.binding.Unlock()
	messages, err := f.lookUp(tags)
	if err != nil {
		return err
	}
	f.forget(tags)
	b := f.bound
	messages = slices.DeleteFunc(messages, func(m spooled) bool { return m.on != b || isClosed(b.link.broken) })
	b.out.Add(-int64(len(messages)))
	window := f.window
	if len(messages) >= minPausedBatch {
		window = 0
	}
	if err := f.limitTo(window); err != nil {
		return err
	}
	err = f.unlessBroken(f.connection.use(func() error {
		for _, m := range messages {
			if err := b.flow.Settle(m.id, outcome); err != nil {
				return err
			}
		}
		return nil
	}))
	return cmp.Or(err, f.applyWindow())
}

// Close fails the seen messages, so that the broker counts that attempt against its own limit of redeliveries.
func (f *flowConsumer) Close(_ context.Context, seen []jms.Tag) error {
	f.connection.leave(f)
	if f.negative && len(seen) > 0 && f.SetWindow(0) == nil {
		for _, tag := range seen {
			_ = f.settle([]jms.Tag{tag}, ccsmp.Failed) // Settled or not, the unbind hands it back.
		}
	}
	return f.shut()
}

func (f *flowConsumer) shut() error {
	f.end(errClosed)
	f.binding.Lock()
	defer f.binding.Unlock()
	b := f.bound
	if b == nil {
		return nil
	}
	if err := cmp.Or(f.unbind(), f.connection.roundTrip(b.link)); err != nil {
		return jms.Because(jms.ErrUnavailable, "messages that were acknowledged may come again", err)
	}
	return nil
}
