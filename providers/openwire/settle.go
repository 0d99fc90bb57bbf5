package openwire

import (
	"context"
	"slices"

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

// acks settles each run of consecutive tags with one ack. Tags follow the
// broker's own list of dispatched messages, so a run covers nothing else.
// The tags are checked here since the broker takes an ack for an unknown message in silence.
func (c *consumer) acks(tags []jms.Tag, transaction wire.Object) ([]*wire.MessageAck, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	tags = slices.Clone(tags)
	slices.Sort(tags)
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, tag := range tags {
		if _, unsettled := c.unsettled[tag]; !unsettled || i > 0 && tag == tags[i-1] {
			return nil, jms.Errorf(jms.ErrRejected, "delivery %d is not out with this consumer", tag)
		}
	}
	var acks []*wire.MessageAck
	for rest := tags; len(rest) > 0; {
		run := 1
		for run < len(rest) && rest[run] == rest[run-1]+1 {
			run++
		}
		acks = append(acks, &wire.MessageAck{
			Consumer: c.id, Destination: c.destination, Transaction: transaction,
			First: c.unsettled[rest[0]], Last: c.unsettled[rest[run-1]], Count: int32(run),
		})
		rest = rest[run:]
	}
	for _, tag := range tags {
		delete(c.unsettled, tag)
	}
	return acks, nil
}
