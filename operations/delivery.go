package operations

import (
	"maps"
	"slices"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
)

// The delivery policy: what becomes of a listener's job at each step.

func (l *listener) admit(arrivals []arrival) {
	for _, a := range arrivals {
		l.lastID++
		j := &job{arrival: a, id: l.lastID, from: l.in, condemned: a.misfit}
		if l.record.recallSentence(j); l.pace.concurrency > 1 && j.condemned == nil {
			group, _ := jms.Lookup(a.message.Properties, jms.GroupProperty)
			j.group = group.Text()
		}
		l.waiting.add(j)
		l.in.noteSize(a.size)
	}
}

// dispatch moves waiting jobs on, in order, as far as the credit goes.
func (l *listener) dispatch() {
	for l.started && !l.stopping && l.hasRoom() {
		j := l.waiting.next()
		switch {
		case j == nil:
			return
		case j.condemned != nil:
			l.deadLetter(j, j.condemned)
			continue
		}
		l.active[j.id], l.activeBytes = j, l.activeBytes+j.size
		if l.plan.atMostOnce() {
			l.settle(settlement{job: j})
		} else {
			l.deliver(j)
		}
	}
}

func (l *listener) hasRoom() bool {
	if stopAfter := l.plan.settings.StopAfter; stopAfter > 0 && l.succeeded+len(l.active) >= stopAfter {
		return false
	}
	if len(l.active) < l.pace.concurrency {
		return true
	}
	// At most once, a message is settled only when a slot is free for it, so a crash loses no queued ones.
	return !l.plan.atMostOnce() && len(l.active) < l.credit() && l.activeBytes < maxWindowBytes
}

func (l *listener) deliver(j *job) {
	j.withHost, j.running = true, true
	l.output.Deliveries = append(l.output.Deliveries, Delivery{ID: j.id, Document: j.document})
}

func (l *listener) release(j *job) {
	delete(l.active, j.id)
	l.activeBytes -= j.size
	l.waiting.done(j)
}

func (l *listener) onOutcome(outcome *Outcome) {
	j := l.active[outcome.ID]
	if j == nil || !j.running || (outcome.Skipped && !l.comesAgain(j)) {
		l.fail(jms.Errorf(jms.ErrRejected, "the host reported on delivery %d, which it does not have", outcome.ID))
		return
	}
	if outcome.Ahead && (!l.plan.mayGoAhead() || outcome.Failed || len(outcome.Documents) == 0) {
		l.fail(jms.Errorf(jms.ErrRejected, "the host went ahead of delivery %d, whose slot must wait", outcome.ID))
		return
	}
	j.running, j.confirming, j.ahead = false, outcome.Confirm, outcome.Ahead
	switch {
	case outcome.Skipped:
		l.record.remember(j)
		l.release(j)
	case outcome.Failed:
		l.pace.observe(outcome.Duration + l.onFailure(j, failure{reason: outcome.Reason, permanent: outcome.Permanent}))
	case len(outcome.Documents) > 0 || outcome.Reply != nil:
		l.publish(j, outcome)
	default:
		l.pace.observe(outcome.Duration)
		switch l.succeed(j); {
		case j.confirming:
			l.settle(settlement{job: j})
		case j.from == l.in && !j.claimed:
			l.in.pending = append(l.in.pending, settlement{tag: j.tag})
		}
	}
}

func (l *listener) succeed(j *job) {
	l.release(j)
	l.end(j)
	if l.succeeded++; l.succeeded == l.plan.settings.StopAfter {
		l.stop()
	}
}

func (l *listener) end(j *job) {
	if j.from == l.in {
		l.ended++
	}
}

// failure is why an execution failed.
type failure struct {
	reason    string
	permanent bool
}

// onFailure returns how long the job keeps its slot before it runs again.
func (l *listener) onFailure(j *job, cause failure) (delay time.Duration) {
	l.record.recallFailures(j)
	j.failures++
	settings, reason := &l.plan.settings, shorten(cause.reason)
	switch {
	case l.plan.atMostOnce():
		l.announce(profiles.Dropped, j, jms.Errorf(jms.ErrRejected,
			"message %s failed, and at_most_once does not run it again: %s", j.message.MessageID, reason))
		l.discard(j)
	case cause.permanent:
		l.deadLetter(j, jms.Errorf(jms.ErrRejected, "message %s failed permanently: %s", j.message.MessageID, reason))
	case j.failures >= settings.MaxDeliveries:
		l.deadLetter(j, jms.Errorf(jms.ErrRejected, "message %s failed %d of %d times: %s", j.message.MessageID, j.failures, settings.MaxDeliveries, reason))
	case l.comesAgain(j):
		l.announce(profiles.Retrying, j, jms.Errorf(jms.ErrRolledBack,
			"message %s failed %d of %d times, and has gone back to the broker: %s", j.message.MessageID, j.failures, settings.MaxDeliveries, reason))
		l.record.remember(j)
		l.discard(j)
	default:
		delay = redeliveryDelay(*settings.RedeliveryDelay, j.failures)
		j.running, j.document.Redelivered = true, true
		j.document.DeliveryCount++
		l.judge(j, Verdict{Retry: new(j.document), Delay: delay})
		l.announce(profiles.Retrying, j, jms.Errorf(jms.ErrRolledBack,
			"message %s failed %d of %d times, and runs again in %v: %s", j.message.MessageID, j.failures, settings.MaxDeliveries, delay, reason))
	}
	return delay
}

// judge answers the slot that waits on j.
func (l *listener) judge(j *job, verdict Verdict) {
	verdict.ID, verdict.Err, j.unsettled = j.id, j.unsettled, nil
	l.output.Verdicts = append(l.output.Verdicts, verdict)
}

// dropUnfinished names the messages that are settled, and that the host ended without an outcome for.
func (l *listener) dropUnfinished() {
	for _, id := range slices.Sorted(maps.Keys(l.active)) {
		if j := l.active[id]; j.running {
			l.announce(profiles.Dropped, j, jms.Errorf(jms.ErrOutcomeUnknown,
				"the listener stopped before message %s was finished, and at_most_once does not run it again", j.message.MessageID))
		}
	}
}

// discard ends a job that did not succeed, and frees its slot if it has one.
func (l *listener) discard(j *job) {
	if l.end(j); j.withHost {
		l.release(j)
		l.judge(j, Verdict{})
	}
}

func (l *listener) announce(what profiles.EventType, j *job, err *jms.Error) {
	l.output.Events = append(l.output.Events, profiles.Event{Type: what, MessageID: j.message.MessageID, Err: err})
}
