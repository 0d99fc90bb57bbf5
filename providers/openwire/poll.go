package openwire

import (
	"context"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// secondPullMillis covers the broker's paging: with a selector, about one immediate pull in fifty misses a message.
const secondPullMillis = 50

func (c *consumer) Poll(ctx context.Context) ([]jms.Delivery, error) {
	deliveries, err := c.pullPastExpired(ctx)
	if err != nil || len(deliveries) > 0 {
		return deliveries, err
	}
	return c.pull(ctx, secondPullMillis)
}

// pullPastExpired pulls for as long as the broker is clearing expired messages from the head of a queue, up to the request timeout.
// Classic clears them all before it answers. Artemis answers after one turn of the queue, which ends at 1,000 of them.
func (c *consumer) pullPastExpired(ctx context.Context) ([]jms.Delivery, error) {
	var last wire.MessageID
	for deadline := time.Now().Add(c.link.options.requestTimeout); ; {
		deliveries, err := c.pull(ctx, wire.PullNow)
		if err != nil || len(deliveries) > 0 || !c.link.artemis.Load() || fromWireDestination(c.destination).IsTopic() {
			return deliveries, err
		}
		// The head of a paused queue stays, expired or not.
		head := c.queueHead(ctx)
		if head == nil || !hasExpired(head) || identity(head.ID) == last || time.Now().After(deadline) {
			return nil, nil
		}
		last = identity(head.ID)
	}
}

// queueHead gives the queue's first message, or nil if it has none or may not be browsed. The next pull reports a broken link.
func (c *consumer) queueHead(ctx context.Context) *wire.Message {
	browser, err := openFeed(ctx, c.link, wire.ConsumerInfo{Destination: c.destination, Browser: true, Prefetch: 1})
	if err != nil {
		return nil
	}
	defer func() { _ = browser.close(ctx) }()
	if first, _ := browser.next(ctx); first != nil {
		return messageOf(first)
	}
	return nil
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
