package operations

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
)

const (
	deadLetterPrefix = "DLQ."
	maxReasonLength  = 1024
)

// The properties that a dead letter gains.
const (
	originProperty     = "dlq_destination"
	originalIDProperty = "dlq_message_id"
	reasonProperty     = "dlq_reason"
	deliveriesProperty = "dlq_deliveries"
)

// deadLetter settles a job only together with its copy, or once that is confirmed.
func (l *listener) deadLetter(j *job, reason *jms.Error) {
	j.condemned = reason
	if l.plan.source.Rejecting && j.from == l.in {
		l.settle(settlement{job: j, reject: true})
		return
	}
	l.settle(settlement{job: j, documents: []outgoing{l.plan.copyOf(l.plan.deadLetterCopy(j))}})
}

func (l *listener) onDeadLettered(s *settlement, err error) {
	j, fate := s.job, ""
	switch refusal := s.refusal(); {
	case l.comesAgain(j) && (s.reject || s.documents[0].result.MessageID == ""):
		l.record.remember(j)
	case l.isInDoubt(s):
		l.dropInDoubt(s)
		return
	case refusal != nil && l.in == nil && !l.stopping:
		l.deadLetter(j, j.condemned) // The link failed the copy, and only the listener has the message now.
		return
	case refusal != nil:
		l.strand(j, refusal)
		return
	case s.reject && err == nil:
		fate = "rejected, for the broker to move to its dead message queue"
	case s.reject:
	case l.plan.Provider.Capabilities.Direct:
		fate = "sent, with no confirmation, to " + l.plan.deadLettersOf(j).String()
	default:
		fate = "moved to " + l.plan.deadLettersOf(j).String()
	}
	if l.discard(j); fate != "" {
		l.announce(profiles.DeadLettered, j, jms.Classify(fmt.Errorf("%w; it was %s", j.condemned, fate)))
	}
}

func (l *listener) strand(j *job, cause error) {
	fate := "it stays on " + j.from.destination.String()
	if l.plan.lossy() {
		fate = "it goes when this listener stops"
	}
	l.discard(j)
	l.announce(profiles.DeadLetterFailed, j, jms.Classify(fmt.Errorf("%s; %s, as the copy to %s failed: %w", j.condemned.Message, fate, l.plan.deadLettersOf(j), cause)))
	if j.from != l.in {
		return
	}
	// Where it holds a whole session, even one would block the messages that are given to that session.
	if l.stranded.add(j.arrival); l.stranded.full() || l.plan.holdsSessions() {
		l.fail(fmt.Errorf("the listener stopped, as it holds %d messages that could not be dead-lettered: %w", len(l.stranded.tags), cause))
	}
}

// maxStranded and maxStrandedBytes bound the messages that are held because their copies failed.
const (
	maxStranded      = 1000
	maxStrandedBytes = 64 << 20
)

// stranded holds messages that could not be copied. Handed back, they would come again at once.
type stranded struct {
	tags  []jms.Tag
	bytes int
}

func (s *stranded) add(a arrival) { s.tags, s.bytes = append(s.tags, a.tag), s.bytes+a.size }

func (s *stranded) full() bool { return len(s.tags) >= maxStranded || s.bytes >= maxStrandedBytes }

func defaultDeadLetters(origin jms.Destination) jms.Destination {
	return jms.Destination{Kind: jms.Queue, Name: deadLetterPrefix + origin.Name}
}

func (p *listenPlan) originOf(j *job) jms.Destination {
	if p.checkDestination(j.from.destination, false) != nil {
		return j.message.Destination // The source is a wildcard.
	}
	return j.from.destination
}

func (p *listenPlan) deadLettersOf(j *job) jms.Destination {
	return cmp.Or(p.deadLetters, defaultDeadLetters(p.originOf(j)))
}

// deadLetterCopy keeps the body, headers and properties. The copy is persistent and never expires.
func (p *listenPlan) deadLetterCopy(j *job) *jms.Message {
	duplicate := *j.message
	duplicate.Destination, duplicate.DeliveryMode = p.deadLettersOf(j), jms.Persistent
	duplicate.Properties = jms.Overlay(j.message.Properties, []jms.Entry{
		{Key: originProperty, Value: jms.String(p.originOf(j).String())},
		{Key: originalIDProperty, Value: jms.String(j.message.MessageID)},
		{Key: reasonProperty, Value: jms.String(withoutNUL(shorten(j.condemned.Message)))},
		{Key: deliveriesProperty, Value: jms.Int(int32(j.document.DeliveryCount))},
	})
	return &duplicate
}

// withoutNUL keeps a handler's words from failing the copy on a broker that cannot carry that character.
func withoutNUL(reason string) string { return strings.ReplaceAll(reason, "\x00", "\uFFFD") }

func shorten(reason string) string {
	if len(reason) <= maxReasonLength {
		return reason
	}
	return strings.ToValidUTF8(reason[:maxReasonLength], "") + "…"
}
