package amqp

import (
	"context"
	"time"
)

// One empty answer to a drain does not prove that a queue is empty. Artemis answers after one turn of the queue, which ends
// early at 1,000 expired messages or at those that are paged to disk. While it is still finishing the last drain, it answers
// the next without looking, or overlooks it. So a pull looks several times, and leaves the broker its credit for a while in each.
const (
	looks       = 5
	lookTime    = 10 * time.Millisecond
	drainRepeat = time.Second
)

// pull has the broker send what it has now, up to n messages, unless some are waiting already.
func (in *inlet) pull(ctx context.Context, n uint64) error {
	for i := 0; i < looks && in.waiting() == 0; i++ {
		if in.offer(ctx, n) {
			break
		}
		if err := in.drain(ctx, n); err != nil {
			in.tap.allow(0, false)
			return err
		}
	}
	return nil
}

// offer gives plain credit, and reports whether a message came within lookTime.
func (in *inlet) offer(ctx context.Context, n uint64) bool {
	in.tap.allow(in.taken+n, false)
	for over := time.After(lookTime); in.waiting() == 0; {
		select {
		case <-in.tap.changed:
		case <-over:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// drain returns once the broker has used up the credit for n messages, or given it up.
func (in *inlet) drain(ctx context.Context, n uint64) error {
	in.tap.allow(in.taken+n, true)
	timeout, again := time.NewTimer(in.common.RequestTimeout), time.NewTicker(drainRepeat)
	defer timeout.Stop()
	defer again.Stop()
	for {
		switch state := in.tap.state(); {
		case state.ended:
			return in.whyEnded(ctx)
		case !state.hasCredit:
			return nil
		}
		select {
		case <-in.tap.changed:
		case <-again.C:
			in.tap.repeatDrain()
		case <-in.Done():
			return in.Err()
		case <-timeout.C:
			return classify(context.DeadlineExceeded)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// whyEnded gets the broker's reason, which the library gives only after the last message.
func (in *inlet) whyEnded(ctx context.Context) error {
	ctx, cancel := in.request(ctx)
	defer cancel()
	for {
		if _, _, err := in.take(ctx); err != nil {
			return classify(err)
		}
	}
}
