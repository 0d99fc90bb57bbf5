package openwire

import (
	"context"
	"slices"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

type producer struct {
	connection *connection
	single     *sender
	// batches is taken by the first Commit.
	batches *batchLink
	closed  bool
}

func (p *producer) usable() error {
	if p.closed {
		return errClosed
	}
	return p.connection.link.err()
}

// Send waits for each confirmation in turn. Pipelined, a message that the broker
// holds back for lack of memory could be overtaken by the next.
func (p *producer) Send(ctx context.Context, messages []*jms.Message) []jms.Receipt {
	receipts, vetted := make([]jms.Receipt, len(messages)), vettedSet{}
	for i, m := range messages {
		receipts[i].MessageID, receipts[i].Err = p.send(ctx, m, vetted)
	}
	return receipts
}

func (p *producer) send(ctx context.Context, m *jms.Message, vetted vettedSet) (string, error) {
	if err := p.usable(); err != nil {
		return "", jms.Because(jms.ErrUnavailable, "not sent", err)
	}
	if ctx.Err() != nil {
		return "", jms.Because(jms.ErrUnavailable, "not sent", ctx.Err())
	}
	s := p.single
	defer s.reset()
	if err := s.admit(ctx, m, vetted); err != nil {
		return "", jms.Because(jms.Classify(err).Kind, "not sent", err)
	}
	request := s.link.nextRequestID()
	id, err := s.appendMessage(ctx, m, wire.Header{CommandID: request, ResponseRequired: true}, nil)
	if err != nil {
		return "", err
	}
	if _, err := s.link.exchange(ctx, s.frames, request); err != nil {
		return "", unconfirmed("the send", err)
	}
	return id, nil
}

func (p *producer) Commit(ctx context.Context, messages []*jms.Message) ([]string, error) {
	if err := p.usable(); err != nil {
		return nil, jms.Because(jms.ErrUnavailable, "not sent", err)
	}
	if p.batches != nil && !p.batches.healthy() {
		p.dropBatchLink(ctx)
	}
	if p.batches == nil {
		var err error
		// The link outlives this call, so only the timeouts bound its opening.
		if p.batches, err = p.connection.takeBatchLink(context.WithoutCancel(ctx)); err != nil {
			return nil, err
		}
	}
	return p.batches.commit(ctx, messages)
}

// Groupable leaves out what the scheduler handles: it acts after the commit has
// stored the other messages, so its failure would leave their outcome unknown.
func (*producer) Groupable(m *jms.Message) bool {
	return m.DeliveryDelay <= 0 && !slices.ContainsFunc(m.Properties, isSchedulerProperty)
}

// Close leaves the producer's parts with the connection for the next one, where there is room.
func (p *producer) Close(ctx context.Context) error {
	if p.batches != nil && !p.connection.idleBatchLink.CompareAndSwap(nil, p.batches) {
		p.dropBatchLink(ctx)
	}
	p.batches = nil
	wasUsable := p.usable() == nil
	if p.closed = true; !wasUsable || p.connection.idleSender.CompareAndSwap(nil, p.single) {
		return nil
	}
	return p.single.close(ctx)
}

func (p *producer) dropBatchLink(ctx context.Context) {
	p.connection.dropSide(ctx, p.batches.link)
	p.batches = nil
}
