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
	// batches are opened as they are needed. Stage uses them in turn, and Commit only the first.
	batches [2]*batchLink
	turn    int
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
	commit, err := p.stageOn(ctx, &p.batches[0], messages)
	if err != nil {
		return nil, err
	}
	return commit()
}

// Stage needs a second socket, as the broker serves one socket's commands in turn, and a commit waits for the disk.
func (p *producer) Stage(ctx context.Context, messages []*jms.Message) (func() ([]string, error), error) {
	commit, err := p.stageOn(ctx, &p.batches[p.turn], messages)
	if err == nil {
		p.turn = 1 - p.turn
	}
	return commit, err
}

func (p *producer) stageOn(ctx context.Context, on **batchLink, messages []*jms.Message) (commit func() ([]string, error), err error) {
	if err := p.usable(); err != nil {
		return nil, jms.Because(jms.ErrUnavailable, "not sent", err)
	}
	if *on != nil && !(*on).healthy() {
		p.connection.dropSide(ctx, (*on).link)
		*on = nil
	}
	if *on == nil {
		// The link outlives this call, so only the timeouts bound its opening.
		if *on, err = p.connection.takeBatchLink(context.WithoutCancel(ctx)); err != nil {
			return nil, err
		}
	}
	return (*on).prepare(ctx, messages)
}

// Groupable leaves out what the scheduler handles: it acts after the commit has
// stored the other messages, so its failure would leave their outcome unknown.
func (*producer) Groupable(m *jms.Message) bool {
	return m.DeliveryDelay <= 0 && !slices.ContainsFunc(m.Properties, isSchedulerProperty)
}

// Close leaves the producer's parts with the connection for the next one, where there is room.
func (p *producer) Close(ctx context.Context) error {
	for _, batches := range p.batches {
		if batches != nil && !p.connection.idleBatchLink.CompareAndSwap(nil, batches) {
			p.connection.dropSide(ctx, batches.link)
		}
	}
	clear(p.batches[:])
	wasUsable := p.usable() == nil
	if p.closed = true; !wasUsable || p.connection.idleSender.CompareAndSwap(nil, p.single) {
		return nil
	}
	return p.single.close(ctx)
}
