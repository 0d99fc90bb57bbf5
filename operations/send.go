package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jms-connector/jms-connector/internal/batch"
	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

// maxWaitingBytes bounds the encoded documents that wait for the broker.
const maxWaitingBytes = 2 << 20

// SendInput is what the host says during a Send.
type SendInput struct {
	Documents []profiles.Document
	// Interrupted says that the input was cut short, so an incomplete transaction batch must not be sent.
	Interrupted bool
}

// SendOutput is what the host is told during a Send: first Opened, then one result for each document, in order.
type SendOutput struct {
	Opened  *SendOpened
	Results []profiles.SendResult
}

// SendOpened says that the broker is connected.
type SendOpened struct {
	// MaxMessageSize lets the host refuse a document without reading all of it.
	MaxMessageSize int
	// Type is the destination type of a document that does not choose its own.
	Type schemas.DestinationType
}

type sendPlan struct {
	target
	settings schemas.Send
	encoder  *profiles.Encoder
	maxSize  int
	// branch is nil outside a distributed transaction.
	branch *branchPlan
}

func (c *Connector) planSend(request Request) (*sendPlan, schemas.Problems) {
	var settings schemas.Send
	t, problems := c.resolve(request, &settings)
	p := t.planSending(request, settings, &problems)
	p.branch = t.planBranch(settings.Branch, p.clientID(), settings.UseTransaction, &problems)
	return p, problems
}

func (p *sendPlan) clientID() string { return cmp.Or(p.settings.ClientID, p.Settings.ClientID) }

func (t target) planSending(request Request, settings schemas.Send, problems *schemas.Problems) *sendPlan {
	p := &sendPlan{target: t, settings: settings, maxSize: request.container(problems).MaxMessageSize}
	p.checkDestinationType(p.settings.DestinationType, problems)
	p.encoder = profiles.NewEncoder(p.settings, p.maxSize, problems)
	problems.Check("destination", p.checkDestination(p.encoder.Defaults().Destination, false))
	problems.Check("reply_to", p.checkDestination(p.encoder.Defaults().ReplyTo, false))
	p.require("use_transaction", p.settings.UseTransaction, p.Provider.Capabilities.Transactions, problems)
	p.require("sender_id", p.settings.SenderID != "", p.Provider.Capabilities.SenderIDs, problems)
	askedToPersist := request.Operation.Get("delivery_mode") != "" && p.settings.DeliveryMode == jms.Persistent
	p.require("delivery_mode", askedToPersist, !p.Provider.Capabilities.Direct, problems)
	problems.Check("delivery_delay", p.checkDelay(p.settings.DeliveryDelay))
	p.checkTransactionSize("transaction_batch_size", p.settings.TransactionBatchSize, problems)
	return p
}

func (t target) checkDelay(delay time.Duration) error {
	return t.unsupported(delay > 0, t.Provider.Capabilities.DeliveryDelay)
}

// outgoing is a document on its way. It has a message, or else its result has an error.
type outgoing struct {
	// number is the document's place in the input, from 1, or 0 for one that the connector made.
	number int
	// A reply is fleeting if it goes to a temporary destination.
	reply, fleeting bool
	message         *jms.Message
	size            int
	result          profiles.SendResult
}

func (o *outgoing) finish(messageID string, err error) {
	if err != nil {
		if o.number > 0 {
			err = fmt.Errorf("document %d: %w", o.number, err)
		}
		o.result = profiles.SendResult{Err: jms.Classify(err)}
	} else {
		o.result.MessageID, o.result.Destination = messageID, o.message.Destination.String()
	}
	o.message = nil
}

func (p *sendPlan) encode(number int, document *profiles.Document) outgoing {
	o := outgoing{number: number}
	message, bodyType, failure := p.encoder.Encode(document)
	if failure != nil {
		o.finish("", failure)
		return o
	}
	if err := p.carries(bodyType); err != nil {
		o.finish("", err)
		return o
	}
	if err := p.checkDelay(message.DeliveryDelay); err != nil {
		o.finish("", fmt.Errorf("a delivery delay %w", err))
		return o
	}
	if document.Destination != "" || document.ReplyTo != "" {
		if err := cmp.Or(p.checkDestination(message.Destination, false), p.checkDestination(message.ReplyTo, false)); err != nil {
			o.finish("", jms.Errorf(jms.ErrInvalidDocument, "%v", err))
			return o
		}
	}
	o.message, o.size, o.result.Type = message, message.Size(), bodyType
	return o
}

// copyOf readies a message that was made from a received one. No size guard applies: the broker has held it already.
func (t target) copyOf(m *jms.Message) outgoing {
	o := outgoing{message: m, size: m.Size()}
	if err := t.checkDestination(m.Destination, false); err != nil {
		o.finish("", err)
	}
	return o
}

// publisher puts documents on the broker, and reports each one's result in order.
type publisher interface {
	publish(ctx context.Context, documents []outgoing) error
	// end is called after the last document.
	end(ctx context.Context, interrupted bool) error
}

// Send publishes the host's documents until its inbox closes. A failed document is a
// result, not an error of the call. When ctx ends, what has not been sent is dropped.
func (c *Connector) Send(ctx context.Context, request Request, host Host[SendInput, SendOutput]) error {
	plan, problems := c.planSend(request)
	if problems != nil {
		return problems
	}
	lease, patience := plan.pooled(plan.clientID()), plan.Settings.RequestTimeout
	if plan.branch != nil {
		lease, patience = plan.branch.join, 0
	}
	producer, err := openOutlet(ctx, lease, patience)
	if err != nil {
		return err
	}
	defer producer.release(ctx)
	if err := plan.sayOpened(host); err != nil {
		return err
	}
	report := func(documents []outgoing) error {
		results := make([]profiles.SendResult, len(documents))
		for i := range documents {
			results[i] = documents[i].result
		}
		return host.Send(SendOutput{Results: results})
	}
	switch {
	case plan.branch != nil:
		return plan.run(ctx, host.Inbox, &branchPublisher{plan: plan.branch, producer: producer, report: report})
	case plan.settings.UseTransaction:
		return plan.run(ctx, host.Inbox, &batchPublisher{producer: producer, report: report, size: plan.settings.TransactionBatchSize})
	}
	return plan.run(ctx, host.Inbox, newGroupPublisher(plan.target, producer, report))
}

func (p *sendPlan) sayOpened(host Host[SendInput, SendOutput]) error {
	return host.Send(SendOutput{Opened: &SendOpened{MaxMessageSize: p.maxSize, Type: p.encoder.Type()}})
}

// run encodes documents on one goroutine while it publishes on another.
func (p *sendPlan) run(ctx context.Context, inbox <-chan SendInput, to publisher) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	waiting := batch.NewQueue[[]outgoing](maxWaitingBytes)
	interrupted := false
	go func() {
		defer waiting.Close()
		interrupted = p.encodeAll(ctx, inbox, waiting)
	}()
	for {
		parts, err := waiting.Take(ctx)
		if errors.Is(err, io.EOF) {
			return to.end(ctx, interrupted)
		}
		if err != nil {
			return err
		}
		documents := parts[0]
		for _, part := range parts[1:] {
			documents = append(documents, part...)
		}
		if err := to.publish(ctx, documents); err != nil {
			return err
		}
	}
}

func (p *sendPlan) encodeAll(ctx context.Context, inbox <-chan SendInput, waiting *batch.Queue[[]outgoing]) (interrupted bool) {
	const resultSize = 256
	for number := 0; ; {
		select {
		case input, open := <-inbox:
			if !open {
				return ctx.Err() != nil
			}
			documents, size := make([]outgoing, len(input.Documents)), 0
			for i := range documents {
				number++
				documents[i] = p.encode(number, &input.Documents[i])
				size += resultSize + documents[i].size
			}
			if waiting.Put(ctx, documents, size) != nil || input.Interrupted {
				return true
			}
		case <-ctx.Done():
			return true
		}
	}
}

func messagesOf(documents []outgoing) []*jms.Message {
	messages := make([]*jms.Message, len(documents))
	for i := range documents {
		messages[i] = documents[i].message
	}
	return messages
}

// commit publishes documents in one transaction and, if that succeeds, gives them their results.
func commit(ctx context.Context, producer jms.Producer, documents []outgoing) error {
	ids, err := producer.Commit(ctx, messagesOf(documents))
	finishAll(documents, ids)
	return err
}

func finishAll(documents []outgoing, ids []string) {
	for i, id := range ids {
		documents[i].finish(id, nil)
	}
}
