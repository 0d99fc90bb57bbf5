package openwire

import (
	"context"

	"github.com/jms-connector/jms-connector/jms"
)

// Relay takes two round trips and one disk sync. It runs on the consumer's own link, as a
// transaction cannot span two. The messages go first, so a refusal leaves the deliveries untouched.
func (c *consumer) Relay(ctx context.Context, tags []jms.Tag, messages []*jms.Message) ([]string, error) {
	if ctx.Err() != nil {
		return nil, jms.RolledBack(ctx.Err())
	}
	if err := c.usable(); err != nil {
		return nil, err
	}
	if err := c.link.refuseLateScheduling(ctx, messages, "in the transaction that settles another"); err != nil {
		return nil, err
	}
	return c.link.withStager(func(s *stager) ([]string, error) { return c.relay(ctx, s, tags, messages) })
}

func (c *consumer) relay(ctx context.Context, s *stager, tags []jms.Tag, messages []*jms.Message) ([]string, error) {
	l := c.link
	frames, transaction := l.begin(s.frames)
	s.frames = frames

	ids, err := s.stage(messages, &transaction)
	if err == nil && ctx.Err() != nil {
		err = jms.RolledBack(ctx.Err())
	}
	if err == nil {
		s.frames, err = c.appendAcks(s.frames, tags, &transaction)
	}
	if err != nil {
		s.rollBack(transaction, err)
		if broken := l.err(); broken != nil {
			return nil, jms.RolledBack(broken)
		}
		return nil, err
	}
	if err := l.commit(ctx, s.frames, transaction); err != nil {
		return nil, err
	}
	return ids, nil
}
