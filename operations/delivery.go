package operations

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
)

// The delivery policy: what becomes of a listener's job at each step.

// maxStranded and maxStrandedBytes bound the messages that are held because they could not be dead-lettered.
const (
	maxStranded      = 1000
	maxStrandedBytes = 64 << 20
)

func (l *listener) admit(arrivals []arrival) {
	for _, a := range arrivals {
		l.waiting, l.waitingBytes = append(l.waiting, &job{arrival: a}), l.waitingBytes+a.size
		l.noteSize(a.size)
	}
}

// dispatch moves waiting jobs on, in order, as far as the credit goes.
func (l *listener) dispatch() {
	for l.started && !l.stopping && len(l.waiting) > 0 && l.hasRoom() {
		j := l.waiting[0]
		l.waiting[0], l.waiting, l.waitingBytes = nil, l.waiting[1:], l.waitingBytes-j.size
		if j.misfit != nil {
			l.office.add(j, j.misfit)
			continue
		}
		l.active[j.tag], l.activeBytes = j, l.activeBytes+j.size
		if l.plan.atMostOnce() {
			l.pending = append(l.pending, j.tag)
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
	l.output.Deliveries = append(l.output.Deliveries, Delivery{ID: uint64(j.tag), Document: j.document})
}

func (l *listener) release(j *job) {
	delete(l.active, j.tag)
	l.activeBytes -= j.size
}

func (l *listener) onOutcome(outcome Outcome) {
	j := l.active[jms.Tag(outcome.ID)]
	if j == nil || !j.running {
		l.fail(jms.Errorf(jms.ErrRejected, "the host reported on delivery %d, which it does not have", outcome.ID))
		return
	}
	j.running = false
	if outcome.Failed {
		l.pace.observe(outcome.Duration + l.onFailure(j, outcome))
		return
	}
	l.pace.observe(outcome.Duration)
	l.release(j)
	if !l.plan.atMostOnce() {
		l.pending = append(l.pending, j.tag)
		if outcome.Confirm {
			l.confirming[j.tag] = true
		}
	}
	if l.succeeded++; l.succeeded == l.plan.settings.StopAfter {
		l.stop()
	}
}

// onFailure returns how long the job keeps its slot before it runs again.
func (l *listener) onFailure(j *job, outcome Outcome) (delay time.Duration) {
	j.failures++
	settings, reason := &l.plan.settings, shorten(outcome.Reason)
	switch {
	case l.plan.atMostOnce():
		l.announce(profiles.Dropped, j, jms.Errorf(jms.ErrRejected,
			"message %s failed, and at_most_once does not run it again: %s", j.message.MessageID, reason))
		l.discard(j)
	case outcome.Permanent:
		l.office.add(j, jms.Errorf(jms.ErrRejected, "message %s failed permanently: %s", j.message.MessageID, reason))
	case j.failures >= settings.MaxDeliveries:
		l.office.add(j, jms.Errorf(jms.ErrRejected, "message %s failed %d of %d times: %s", j.message.MessageID, j.failures, settings.MaxDeliveries, reason))
	default:
		delay = redeliveryDelay(*settings.RedeliveryDelay, j.failures)
		j.running, j.document.Redelivered = true, true
		j.document.DeliveryCount++
		l.output.Verdicts = append(l.output.Verdicts, Verdict{ID: outcome.ID, Retry: new(j.document), Delay: delay})
		l.announce(profiles.Retrying, j, jms.Errorf(jms.ErrRolledBack,
			"message %s failed %d of %d times, and runs again in %v: %s", j.message.MessageID, j.failures, settings.MaxDeliveries, delay, reason))
	}
	return delay
}

// dropUnfinished names the messages that are settled, and that the host ended without an outcome for.
func (l *listener) dropUnfinished() {
	for _, tag := range slices.Sorted(maps.Keys(l.active)) {
		if j := l.active[tag]; j.withHost {
			l.announce(profiles.Dropped, j, jms.Errorf(jms.ErrOutcomeUnknown,
				"the listener stopped before message %s was finished, and at_most_once does not run it again", j.message.MessageID))
		}
	}
}

// discard ends a job that did not succeed, and frees its slot if it has one.
func (l *listener) discard(j *job) {
	l.discarded++
	if j.withHost {
		l.release(j)
		l.output.Verdicts = append(l.output.Verdicts, Verdict{ID: uint64(j.tag)})
	}
}

// onPosted settles a dead-lettered message only now that its copy is confirmed.
func (l *listener) onPosted(letters []letter) {
	for _, letter := range letters {
		j := letter.job
		l.discard(j)
		switch {
		case l.plan.source.Rejecting && letter.err != nil:
			l.fail(letter.err)
		case l.plan.source.Rejecting:
			l.flushed++
			l.announce(profiles.DeadLettered, j, jms.Classify(fmt.Errorf("%w; it was rejected, for the broker to move to its dead message queue", letter.reason)))
		case letter.err == nil:
			l.pending = append(l.pending, j.tag)
			how := "moved"
			if l.plan.Provider.Capabilities.Direct {
				how = "sent, with no confirmation,"
			}
			l.announce(profiles.DeadLettered, j, jms.Classify(fmt.Errorf("%w; it was %s to %s", letter.reason, how, letter.to)))
		default:
			l.strand(letter)
		}
	}
}

func (l *listener) strand(letter letter) {
	j, source := letter.job, l.plan.source.Destination
	fate := "it stays on " + source.String()
	if l.plan.transient() || source.IsTemporary() {
		fate = "it goes when this listener stops"
	}
	l.announce(profiles.DeadLetterFailed, j, jms.Classify(fmt.Errorf("%s; %s, as the copy to %s failed: %w", letter.reason.Message, fate, letter.to, letter.err)))
	l.stranded, l.strandedBytes = append(l.stranded, j.tag), l.strandedBytes+j.size
	// Where it holds a whole session, even one would block the messages that are given to that session.
	if len(l.stranded) >= maxStranded || l.strandedBytes >= maxStrandedBytes || l.plan.commitsWholeSession() {
		l.fail(fmt.Errorf("the listener stopped, as it holds %d messages that could not be dead-lettered: %w", len(l.stranded), letter.err))
	}
}

func (l *listener) onSettled(outcome settled) {
	l.fail(outcome.err)
	if !l.plan.atMostOnce() && len(l.confirming) == 0 {
		return
	}
	for _, tag := range outcome.tags {
		switch j := l.active[tag]; {
		case l.confirming[tag]:
			delete(l.confirming, tag)
			verdict := Verdict{ID: uint64(tag)}
			if outcome.err != nil {
				verdict.Err = jms.Classify(outcome.err)
			}
			l.output.Verdicts = append(l.output.Verdicts, verdict)
		case j != nil && outcome.err == nil:
			l.deliver(j)
		case j != nil:
			// It may not be settled, and must not run twice.
			l.release(j)
			if errors.Is(outcome.err, jms.ErrOutcomeUnknown) {
				l.announce(profiles.Dropped, j, jms.Because(jms.ErrOutcomeUnknown,
					"message "+j.message.MessageID+" did not run, and may have left the broker", outcome.err))
			}
		}
	}
}

func (l *listener) announce(what profiles.EventType, j *job, err *jms.Error) {
	l.output.Events = append(l.output.Events, profiles.Event{Type: what, MessageID: j.message.MessageID, Err: err})
}
