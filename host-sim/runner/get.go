package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/jms-connector/jms-connector/host-sim/telemetry"
	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/plugin/client"
)

// ackWithin bounds how long a finished message waits for its acknowledgement while no other arrives.
const ackWithin = 100 * time.Millisecond

// progress finds how many of a Get's messages, from the first on, have been through every step.
type progress struct {
	mu    sync.Mutex
	first int64
	ahead map[int64]bool
}

func (p *progress) add(number int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.ahead[number] = true; p.ahead[p.first]; p.first++ {
		delete(p.ahead, p.first)
	}
}

func (p *progress) count() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.first
}

// get stops at the first execution that fails, as a Get acknowledges only in order. That message
// and the later ones stay on the broker and, with a transaction, the earlier ones too.
func (r *run) get(ctx context.Context, plugin *client.Plugin) error {
	getter, err := plugin.Get(ctx, r.start.connection.values, r.start.values)
	if err != nil {
		return err
	}
	getter.OnWarning = func(warning string) { r.log.Warn(warning) }
	r.meter.Enter(telemetry.Running)
	taking, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	done := &progress{ahead: map[int64]bool{}}
	p := r.newPipeline(func(e *execution, err error) {
		if e.end(err); err != nil {
			stop(jms.Errorf(jms.ErrRolledBack, "message %s failed, so it and those after it are still on the broker", e.MessageID))
			return
		}
		done.add(e.number)
	})
	taken, err := r.take(taking, getter, p, done)
	// A clean stop, like the end of the call, sends what it has: those messages are then acknowledged.
	interrupted := errors.Is(err, context.Canceled) && !getter.Transacted()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	sendErr := p.finish(err != nil && getter.Transacted())
	if err == nil && done.count() == taken {
		return getter.Commit()
	}
	getter.AckFirst(done.count())
	closeErr := getter.Close()
	if interrupted {
		return cmp.Or(sendErr, closeErr)
	}
	if err = cmp.Or(sendErr, err, context.Cause(taking)); getter.Transacted() {
		return jms.RolledBack(err)
	}
	return errors.Join(err, closeErr)
}

// take ends with the error that stopped it, which is io.EOF when the call is complete.
func (r *run) take(ctx context.Context, getter *client.Getter, p *pipeline, done *progress) (taken int64, _ error) {
	lasting := context.WithoutCancel(ctx)
	for ctx.Err() == nil {
		getter.AckFirst(done.count())
		waiting, cancel := context.WithTimeout(ctx, ackWithin)
		items, err := getter.Next(waiting)
		if cancel(); err != nil && !errors.Is(err, waiting.Err()) {
			return taken, err
		}
		for i := 0; i < len(items) && ctx.Err() == nil; i, taken = i+1, taken+1 {
			e := r.begin(lasting, items[i].Received)
			if e.number = taken; items[i].Err != nil { // The plugin leaves it on the broker, whatever is acknowledged.
				e.end(items[i].Err)
				done.add(taken)
				continue
			}
			p.feed(e, e.admit())
			getter.AckFirst(done.count())
		}
	}
	return taken, context.Cause(ctx)
}
