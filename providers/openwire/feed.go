package openwire

import (
	"context"
	"sync"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/internal/signals"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// feed is a subscription that settles nothing for a caller: a queue browser, or one for the broker's own messages.
type feed struct {
	link    *link
	info    wire.ConsumerInfo
	arrived chan struct{}

	mu         sync.Mutex
	ready      []*wire.MessageDispatch
	readyBytes int
	ended      bool
}

// openFeed gives info its id.
func openFeed(ctx context.Context, l *link, info wire.ConsumerInfo) (*feed, error) {
	info.ID = wire.ConsumerID{Connection: l.id.Value, Session: sessionNumber, Value: l.sequence.Add(1)}
	f := &feed{link: l, info: info, arrived: make(chan struct{}, 1)}
	l.mu.Lock()
	l.consumers[info.ID.Value] = f
	l.mu.Unlock()
	if err := l.request(ctx, &info); err != nil {
		if f.detach(); ctx.Err() != nil {
			_ = f.close(ctx) // The broker may yet open it. This writes the removal, and does not wait.
		}
		return nil, err
	}
	return f, nil
}

func (f *feed) arrive(dispatch *wire.MessageDispatch) {
	f.mu.Lock()
	message, isMessage := dispatch.Message.(*wire.Message)
	if f.ended = f.ended || !isMessage; !f.ended {
		f.ready, f.readyBytes = append(f.ready, dispatch), f.readyBytes+wireSize(message)
	}
	f.mu.Unlock()
	signals.Wake(f.arrived)
}

func (f *feed) overfull() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.readyBytes > maxReadyBytes
}

// take gives the next dispatch that has arrived, whose Message is a *wire.Message, or nil.
func (f *feed) take() (next *wire.MessageDispatch, ended bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.ready) == 0 {
		return nil, f.ended
	}
	next, f.ready[0], f.ready = f.ready[0], nil, f.ready[1:]
	f.readyBytes -= wireSize(messageOf(next))
	signals.Wake(f.link.mayRead)
	return next, false
}

func messageOf(dispatch *wire.MessageDispatch) *wire.Message {
	message, _ := dispatch.Message.(*wire.Message)
	return message
}

// next waits for a dispatch, and gives nil at a browser's end.
func (f *feed) next(ctx context.Context) (*wire.MessageDispatch, error) {
	if next, ended := f.take(); next != nil || ended {
		return next, nil
	}
	// The broker owes this like an answer, so another consumer's backlog must not hold it up.
	defer f.link.expect(f.link.nextRequestID()).forget()
	timeout := time.After(f.link.options.requestTimeout)
	for {
		select {
		case <-f.arrived:
			if next, ended := f.take(); next != nil || ended {
				return next, nil
			}
		case <-timeout:
			return nil, jms.Errorf(jms.ErrUnavailable, "the broker sent nothing within %v", f.link.options.requestTimeout)
		case <-f.link.done:
			return nil, f.link.err()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (f *feed) detach() {
	f.link.mu.Lock()
	delete(f.link.consumers, f.info.ID.Value)
	f.link.mu.Unlock()
	signals.Wake(f.link.mayRead)
}

func (f *feed) close(ctx context.Context) error {
	f.detach()
	return f.link.request(ctx, &wire.RemoveInfo{ID: &f.info.ID, LastDelivered: wire.NoneDelivered})
}
