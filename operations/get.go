package operations

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

const (
	// maxHeld and maxHeldBytes bound the messages that one Get has handed over and not
	// settled. They stay in the broker's memory, and it stops delivering when that is full.
	maxHeld      = 50_000
	maxHeldBytes = 256 << 20
	// firstGetWindow holds until the size of the messages is known.
	firstGetWindow = 4
	// stallAfter is how long a Get that holds much must get nothing before the host is warned.
	stallAfter = 5 * time.Second
	// stallBytes is the least that can fill a destination's memory.
	stallBytes = 512 << 10
)

// handed is an item that the host has been given.
type handed struct {
	tag    jms.Tag
	size   int
	misfit bool
}

type getRun struct {
	*intake
	settings schemas.Get
	host     Host[GetInput, GetOutput]

	// unheld are the items after the first held.
	unheld []handed
	held   int
	// A misfit stays with this consumer until the call ends, so that the call does not get it twice.
	misfits, misfitBytes int
	unheldBytes          int
	ended                bool

	timeout  *time.Timer
	deadline time.Time
	// catchUp is nil until the timeout.
	catchUp *catchUp
}

// Get hands messages to the host, and settles those that the host says it holds.
// If the host goes away without finishing, the rest go back to the broker.
func (c *Connector) Get(ctx context.Context, request Request, host Host[GetInput, GetOutput]) error {
	plan, problems := c.planGet(request)
	if problems != nil {
		return problems
	}
	window, limit := firstGetWindow, cmp.Or(plan.settings.MaxMessages, unlimited)
	if plan.settings.ReceiveMode == schemas.NoWait {
		window, limit = 0, 1
	}
	if plan.settings.Peek {
		return plan.peek(ctx, host, limit)
	}
	if plan.settings.UseTransaction {
		limit = min(limit, plan.transactionLimit(maxHeld))
	}
	in, err := plan.open(ctx, window, limit)
	if err != nil {
		return err
	}
	run := &getRun{intake: in, settings: plan.settings, host: host}
	seen, err := run.loop(ctx)
	return cmp.Or(err, in.close(run.tagsBefore(seen)))
}

// loop returns how many items may have reached the application.
func (g *getRun) loop(ctx context.Context) (seen int, err error) {
	g.timeout, g.deadline = time.NewTimer(g.settings.ReceiveTimeout), time.Now().Add(g.settings.ReceiveTimeout)
	defer g.timeout.Stop()
	if !g.settings.ReceiveMode.HasTimeout() {
		g.timeout.Stop()
	}
	quiet := time.NewTimer(stallAfter)
	defer quiet.Stop()
	for err = g.host.Send(GetOutput{Opened: &GetOpened{Transacted: g.settings.UseTransaction}}); err == nil; {
		arrivals := g.received
		if g.ended || g.full() {
			arrivals = nil
		}
		select {
		case batch := <-arrivals:
			quiet.Reset(stallAfter)
			if err = batch.err; err == nil {
				err = g.take(batch)
			}
		case <-g.timeout.C:
			err = g.timeOut()
		case <-quiet.C:
			err = g.warnOfStall()
		case outcome := <-g.settled:
			g.finishFlush(outcome)
			err = outcome.err
		case input, open := <-g.host.Inbox:
			if !open {
				return unlimited, nil
			}
			if input.Finish || !g.settings.UseTransaction {
				g.hold(input.Held)
			}
			if input.Finish {
				return input.Seen, nil
			}
		case <-ctx.Done():
			return unlimited, ctx.Err()
		}
		if err == nil {
			err = g.pace()
		}
	}
	return unlimited, err
}

func (g *getRun) count() int { return g.held + len(g.unheld) }

func (g *getRun) full() bool {
	if most := g.plan.Provider.Capabilities.MaxUnsettled; most > 0 && !g.settings.UseTransaction && g.misfits >= most {
		return true
	}
	return len(g.unheld)+g.misfits >= maxHeld || g.unheldBytes+g.misfitBytes >= maxHeldBytes
}

// timeOut ends the call. A non-durable subscription first catches up, as what it has not handed over would be lost.
func (g *getRun) timeOut() error {
	switch {
	case !g.plan.transient() || g.ended:
		return g.end("")
	case g.catchUp == nil:
		g.catchUp = newCatchUp(g.deadline, g.typicalSize)
		g.timeout.Reset(g.catchUp.wait())
	case g.full() || !g.holding.Load():
		return g.end("")
	default:
		g.timeout.Reset(caughtUpAfter) // The broker has answered, and the wait is for our own decoding.
	}
	return nil
}

// take hands arrivals over, and ends the call if they complete it.
func (g *getRun) take(batch received) error {
	behind := g.catchUp != nil && g.catchUp.observe(batch)
	if err := g.hand(batch.arrivals); err != nil {
		return err
	}
	switch {
	case g.settings.ReceiveMode == schemas.NoWait, g.count() == g.settings.MaxMessages:
		return g.end("")
	case g.settings.UseTransaction && (g.full() || g.count() == g.limit):
		rest := "another Get takes the rest"
		if g.plan.transient() {
			rest = "the topic does not keep the rest"
		}
		return g.end(fmt.Sprintf("the transaction is full at %d messages and %d bytes; %s", g.count(), g.unheldBytes, rest))
	case behind:
		g.timeout.Reset(g.catchUp.wait())
	case g.catchUp != nil:
		return g.end("")
	}
	return nil
}

// hand gives the host as many of the arrivals as the call still wants. The others go back when it ends.
func (g *getRun) hand(arrivals []arrival) error {
	arrivals = arrivals[:min(len(arrivals), g.limit-g.count())]
	items := make([]GetItem, 0, len(arrivals))
	for _, a := range arrivals {
		if g.settings.UseTransaction && g.full() && !g.plan.commitsWholeSession() {
			break
		}
		items = append(items, GetItem{Document: a.document, Err: a.misfit})
		g.unheld = append(g.unheld, handed{tag: a.tag, size: a.size, misfit: a.misfit != nil})
		g.unheldBytes += a.size
		g.noteSize(a.size)
	}
	if len(items) == 0 {
		return nil
	}
	return g.host.Send(GetOutput{Items: items})
}

// hold marks the first count items as the host's, and queues them to be settled.
func (g *getRun) hold(count int) {
	for ; g.held < count && len(g.unheld) > 0; g.held++ {
		item := g.unheld[0]
		g.unheld, g.unheldBytes = g.unheld[1:], g.unheldBytes-item.size
		if item.misfit {
			g.misfits, g.misfitBytes = g.misfits+1, g.misfitBytes+item.size
		} else {
			g.pending = append(g.pending, settlement{tag: item.tag})
		}
	}
}

// pace settles what it can, and keeps the broker a bounded way ahead of the host.
func (g *getRun) pace() error {
	if !g.ended && g.full() && len(g.unheld) == 0 {
		return g.end(fmt.Sprintf("the call ends early, as it holds %d messages that do not fit", g.misfits))
	}
	if !g.ended && g.count() > 0 {
		g.window = len(g.unheld) + g.misfits + 1 + g.fitting(maxWindow, maxWindowBytes)
	}
	g.flush()
	return g.adjust()
}

func (g *getRun) end(warning string) error {
	if g.ended {
		return nil
	}
	g.ended, g.window = true, 0
	err := g.adjust()
	if g.plan.commitsWholeSession() {
		// The commit will cover even a message that came as the call ended, so the host must have it.
		g.stopReceiving()
		for batch := range g.received {
			err = cmp.Or(err, batch.err, g.hand(batch.arrivals))
		}
	}
	if err != nil {
		return err
	}
	return g.host.Send(GetOutput{Ended: true, Warning: warning})
}

// warnOfStall cannot tell a stalled broker from an empty queue: both are silent.
func (g *getRun) warnOfStall() error {
	count := len(g.unheld) + g.misfits
	if most := g.plan.Provider.Capabilities.MaxUnsettled; most > 0 && count >= most && !g.settings.UseTransaction && !g.ended {
		return g.host.Send(GetOutput{Warning: fmt.Sprintf("this broker gives no more while %d messages are unacknowledged; "+
			"to hold more at once, set use_transaction", count)})
	}
	if g.ended || g.unheldBytes+g.misfitBytes+count*brokerOverhead < stallBytes {
		return nil
	}
	return g.host.Send(GetOutput{Warning: fmt.Sprintf("nothing has come for %v while %d messages are unsettled; "+
		"if the destination has more, the broker is out of memory for them, and a smaller max_messages helps", stallAfter, count)})
}

// tagsBefore lists the unsettled documents among the first count items.
func (g *getRun) tagsBefore(count int) []jms.Tag {
	var tags []jms.Tag
	for i, item := range g.unheld {
		if g.held+i < count && !item.misfit {
			tags = append(tags, item.tag)
		}
	}
	return tags
}
