package operations

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

// lazyFlushAfter is the longest that dups_ok keeps a success from the broker.
const lazyFlushAfter = 100 * time.Millisecond

// job is a message that the listener has and has not finished with.
type job struct {
	arrival
	// failures are those that this listener saw. The broker's count also rises for messages that never ran.
	failures int
	// withHost: the host has the job, or has a slot waiting for its Verdict.
	withHost bool
	// running: the host owes an Outcome.
	running bool
}

// listener is the state of one Listen. Only its loop touches it.
type listener struct {
	*intake
	plan   *listenPlan
	host   Host[ListenInput, ListenOutput]
	pace   pace
	office deadLetterOffice

	// waiting jobs have arrived and are not yet with the host.
	waiting      []*job
	waitingBytes int
	// active jobs are with the host or, at most once, being settled in order to go there.
	active      map[jms.Tag]*job
	activeBytes int
	// confirming holds the successes whose slot waits until they are settled.
	confirming map[jms.Tag]bool
	// stranded jobs could not be dead-lettered. They are held, or the broker would send them again at once.
	stranded      []jms.Tag
	strandedBytes int

	// succeeded and discarded count the jobs that have ended one way or the other.
	succeeded, discarded int
	output               ListenOutput
	interrupted          []uint64

	started, stopping, drained bool
	// finished: the host has said Finish, or is gone.
	finished, hostGone bool
	failure            error
}

// Listen delivers messages until the host stops it, stop_after is reached or the broker fails.
func (c *Connector) Listen(ctx context.Context, request Request, host Host[ListenInput, ListenOutput]) error {
	plan, problems := c.planListen(request)
	if problems != nil {
		return problems
	}
	s := plan.settings
	in, err := plan.open(ctx, s.MaxConcurrentExecutions, cmp.Or(s.StopAfter, unlimited))
	if err != nil {
		return err
	}
	l := &listener{
		intake: in, plan: plan, host: host,
		pace:   pace{concurrency: s.MaxConcurrentExecutions},
		office: deadLetterOffice{plan: plan, connection: in.connection, consumer: in.consumer, posted: make(chan []letter, 1)},
		active: map[jms.Tag]*job{}, confirming: map[jms.Tag]bool{},
	}
	l.output.Opened = &ListenOpened{
		Concurrency: s.MaxConcurrentExecutions, Policy: s.DeliveryPolicy, AcknowledgeMode: s.AcknowledgeMode,
		Transacted: s.UseTransaction, StopTimeout: s.StopTimeout, Destination: plan.source.Destination,
	}
	l.loop(ctx)
	l.office.close(in.lasting)
	return mostTelling(l.failure, in.close(l.seen()))
}

func (l *listener) loop(ctx context.Context) {
	var lazyFlush <-chan time.Time
	for l.tell(); !l.finished || l.office.busy; l.tell() {
		inbox, cancelled, arrivals := l.host.Inbox, ctx.Done(), l.received
		if l.finished {
			inbox, cancelled = nil, nil
		}
		if l.stopping || l.waitingBytes >= maxWindowBytes {
			arrivals = nil
		}
		select {
		case batch := <-arrivals:
			l.fail(batch.err)
			l.admit(batch.arrivals)
		case input, open := <-inbox:
			l.hear(input, open)
		case outcome := <-l.settled:
			l.finishFlush()
			l.onSettled(outcome)
		case letters := <-l.office.posted:
			l.office.busy = false
			l.onPosted(letters)
		case <-lazyFlush:
			lazyFlush = nil
			l.flush()
		case <-cancelled:
			l.loseHost()
		}
		l.dispatch()
		l.office.flush(l.lasting)
		l.resize()
		if l.plan.settings.AcknowledgeMode != schemas.DupsOKAcknowledge || len(l.pending) >= l.credit()/2 {
			l.flush()
		} else if lazyFlush == nil && len(l.pending) > 0 {
			lazyFlush = time.After(lazyFlushAfter)
		}
		l.fail(l.adjust())
	}
}

func (l *listener) hear(input ListenInput, open bool) {
	if !open {
		l.loseHost()
		return
	}
	l.started = true
	for _, outcome := range input.Outcomes {
		l.onOutcome(outcome)
	}
	if input.Stop || input.Finish {
		l.stop()
	}
	l.finished, l.interrupted = input.Finish, input.Interrupted
	if l.finished && l.plan.atMostOnce() {
		l.dropUnfinished()
	}
}

// tell sends what has gathered for the host.
func (l *listener) tell() {
	if l.stopping && !l.drained && (!l.plan.atMostOnce() || !l.flushing) {
		l.drained, l.output.Drained = true, true
	}
	o := l.output
	if l.output = (ListenOutput{}); l.hostGone {
		return
	}
	if o.Opened != nil || o.Drained || len(o.Deliveries)+len(o.Verdicts)+len(o.Events) > 0 {
		if l.host.Send(o) != nil {
			l.loseHost()
		}
	}
}

// stop ends intake. At most once, the jobs whose commit has not begun are let go unsettled.
func (l *listener) stop() {
	l.stopping = true
	if !l.plan.atMostOnce() {
		return
	}
	deadLettered := l.pending[:0]
	for _, tag := range l.pending {
		if j := l.active[tag]; j != nil {
			l.release(j)
		} else {
			deadLettered = append(deadLettered, tag)
		}
	}
	l.pending = deadLettered
}

// fail stops the listener in the usual way, so that running executions end first.
func (l *listener) fail(err error) {
	if err != nil {
		l.failure = mostTelling(l.failure, err)
		l.stop()
	}
}

// mostTelling is the first failure, unless that only says that the consumer is gone and the next says what became
// of a commit. One event often causes both, and which is heard first is chance.
func mostTelling(first, next error) error {
	if first != nil && jms.Classify(first).Kind == jms.ErrUnavailable && (errors.Is(next, jms.ErrOutcomeUnknown) || errors.Is(next, jms.ErrRolledBack)) {
		return next
	}
	return cmp.Or(first, next)
}

func (l *listener) loseHost() {
	l.stop()
	l.finished, l.hostGone = true, true
}

// credit is how many jobs the host may have, running or queued.
func (l *listener) credit() int {
	if l.plan.commitsWholeSession() {
		return l.pace.concurrency // Each message holds a session until it is committed.
	}
	return l.pace.concurrency + l.fitting(l.pace.ahead, maxWindowBytes)
}

func (l *listener) resize() {
	l.window = l.credit() + len(l.stranded)
	switch {
	case l.stopping:
		l.window = 0
	case l.plan.atMostOnce() && !l.plan.transient() && l.pace.ahead == 0:
		// The broker no longer counts a settled job, and would fill its place while its slot is still taken.
		l.window -= len(l.active)
	}
	if stopAfter := l.plan.settings.StopAfter; stopAfter > 0 {
		l.limit = stopAfter + l.discarded
	}
}

// seen lists the unsettled messages that reached, or may have reached, an execution.
func (l *listener) seen() []jms.Tag {
	var tags []jms.Tag
	for _, id := range l.interrupted {
		tags = append(tags, jms.Tag(id))
	}
	for tag, j := range l.active {
		if j.failures > 0 || l.hostGone {
			tags = append(tags, tag)
		}
	}
	return append(tags, l.stranded...)
}
