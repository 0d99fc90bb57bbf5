package openwire

import (
	"context"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// secondPullMillis covers the broker's paging: with a selector, about one immediate pull in fifty misses a message.
const secondPullMillis = 50

func (c *consumer) Poll(ctx context.Context) ([]jms.Delivery, error) {
	deliveries, err := c.pull(ctx, wire.PullNow)
	if err != nil || len(deliveries) > 0 {
		return deliveries, err
	}
	return c.pull(ctx, secondPullMillis)
}

func (c *consumer) pull(ctx context.Context, timeoutMillis int64) ([]jms.Delivery, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := c.usable(); err != nil {
		return nil, err
	}
	if deliveries := c.take(); len(deliveries) > 0 {
		return deliveries, nil
	}
	emptyBefore := c.emptyPullCount()
	if err := c.link.post(&wire.MessagePull{Consumer: c.id, Destination: c.destination, Timeout: timeoutMillis}); err != nil {
		return nil, err
	}
	var deliveries []jms.Delivery
	err := c.await(ctx, func() bool {
		deliveries = c.take()
		return len(deliveries) > 0 || c.emptyPullCount() > emptyBefore
	})
	return deliveries, err
}

func (c *consumer) emptyPullCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.emptyPulls
}
