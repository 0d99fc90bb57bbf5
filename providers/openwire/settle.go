package openwire

import (
	"context"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

func (c *consumer) Ack(_ context.Context, tags []jms.Tag) error {
	frames, err := c.appendAcks(nil, tags, nil)
	if err != nil {
		return err
	}
	return c.link.write(frames)
}

func (c *consumer) Commit(ctx context.Context, tags []jms.Tag) error {
	if ctx.Err() != nil {
		return jms.RolledBack(ctx.Err())
	}
	frames, transaction := c.link.begin(nil)
	frames, err := c.appendAcks(frames, tags, &transaction)
	if err != nil {
		return err
	}
	return c.link.commit(ctx, frames, transaction)
}

func (c *consumer) appendAcks(frames []byte, tags []jms.Tag, transaction wire.Object) ([]byte, error) {
	acks, err := c.acks(tags, transaction)
	for i := 0; i < len(acks) && err == nil; i++ {
		if frames, err = wire.AppendFrame(frames, acks[i]); err != nil {
			err = jms.Errorf(jms.ErrRejected, "cannot acknowledge the message: %v", err)
		}
	}
	if err != nil {
		return nil, err
	}
	return frames, nil
}
