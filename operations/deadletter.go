package operations

import (
	"context"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
)

const (
	deadLetterPrefix = "DLQ."
	maxReasonLength  = 1024
)

// letter is a message to be dead-lettered.
type letter struct {
	job    *job
	reason *jms.Error
	to     jms.Destination
	// err is the outcome of the copy.
	err error
}

// deadLetterOffice copies messages off the listener's loop, one lot at a time.
type deadLetterOffice struct {
	plan       *listenPlan
	connection jms.Connection
	consumer   jms.Consumer
	// producer is opened for the first letter, so a listener needs no right to send until then.
	producer jms.Producer

	waiting []letter
	busy    bool
	// posted yields each lot once its copies are confirmed or have failed.
	posted chan []letter
}

func (o *deadLetterOffice) add(j *job, reason *jms.Error) {
	o.waiting = append(o.waiting, letter{job: j, reason: reason})
}

func (o *deadLetterOffice) flush(ctx context.Context) {
	if o.busy || len(o.waiting) == 0 {
		return
	}
	letters := o.waiting
	o.waiting, o.busy = nil, true
	go func() {
		if rejecter, ok := o.consumer.(jms.Rejecter); ok && o.plan.source.Rejecting {
			for i := range letters {
				letters[i].err = rejecter.Reject(ctx, []jms.Tag{letters[i].job.tag})
			}
		} else {
			o.post(ctx, letters)
		}
		o.posted <- letters
	}()
}

func (o *deadLetterOffice) post(ctx context.Context, letters []letter) {
	var err error
	if o.producer == nil {
		o.producer, err = o.connection.NewProducer(ctx)
	}
	for i := range letters {
		l := &letters[i]
		duplicate := o.plan.deadLetterCopy(l.job, l.reason)
		if l.to, l.err = duplicate.Destination, err; err == nil {
			l.err = o.plan.checkDestination(l.to, false)
		}
		if l.err == nil {
			l.err = o.producer.Send(ctx, []*jms.Message{duplicate})[0].Err
		}
	}
}

// close leaves nothing behind on a connection that other listeners go on using.
func (o *deadLetterOffice) close(ctx context.Context) {
	if o.producer != nil {
		_ = o.producer.Close(ctx) // Every copy has had its answer.
	}
}

func defaultDeadLetters(origin jms.Destination) jms.Destination {
	return jms.Destination{Kind: jms.Queue, Name: deadLetterPrefix + origin.Name}
}

// deadLetterCopy keeps the body, headers and properties. The copy is persistent and never expires.
func (p *listenPlan) deadLetterCopy(j *job, reason *jms.Error) *jms.Message {
	origin := p.source.Destination
	if p.checkDestination(origin, false) != nil {
		origin = j.message.Destination // The source is a wildcard.
	}
	duplicate := *j.message
	duplicate.Destination, duplicate.DeliveryMode = p.deadLetters, jms.Persistent
	if p.deadLetters.IsZero() {
		duplicate.Destination = defaultDeadLetters(origin)
	}
	duplicate.Properties = jms.Overlay(j.message.Properties, []jms.Entry{
		{Key: "dlq_destination", Value: jms.String(origin.String())},
		{Key: "dlq_message_id", Value: jms.String(j.message.MessageID)},
		{Key: "dlq_reason", Value: jms.String(withoutNUL(shorten(reason.Message)))},
		{Key: "dlq_deliveries", Value: jms.Int(int32(j.document.DeliveryCount))},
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
