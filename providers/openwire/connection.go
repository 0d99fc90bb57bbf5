package openwire

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

type connection struct {
	link *link

	mu sync.Mutex
	// sideLinks are the producers' links for transactions; see batchLink.
	sideLinks map[*link]struct{}
}

func (c *connection) Broker() string {
	if c.link.artemis.Load() {
		return "ActiveMQ Artemis" // The version in its greeting is its client library's.
	}
	return cmp.Or(c.link.broker, "an OpenWire broker")
}

func (c *connection) Err() error { return c.link.err() }

func (c *connection) Done() <-chan struct{} { return c.link.done }

func (c *connection) NewProducer(ctx context.Context) (jms.Producer, error) {
	sender, err := newSender(ctx, c.link)
	if err != nil {
		return nil, err
	}
	return &producer{connection: c, single: sender}, nil
}

func (c *connection) NewConsumer(ctx context.Context, source jms.Source) (jms.Consumer, error) {
	return openConsumer(ctx, c.link, source)
}

func (c *connection) NewTemporary(ctx context.Context, kind jms.DestinationKind) (jms.Destination, error) {
	// The broker reads the owner from the name, up to the last colon.
	d := jms.Destination{Kind: kind, Name: fmt.Sprintf("%s:%d", c.link.id.Value, c.link.nextRequestID())}
	if !d.IsTemporary() {
		return jms.Destination{}, jms.Errorf(jms.ErrInvalidConfig, "a %v is not temporary", kind)
	}
	if err := c.link.request(ctx, &wire.DestinationInfo{Connection: c.link.id, Destination: toWireDestination(d)}); err != nil {
		return jms.Destination{}, err
	}
	return d, nil
}

func (c *connection) Close(ctx context.Context) error {
	err := c.link.close(ctx)
	c.mu.Lock()
	sideLinks := c.sideLinks
	c.sideLinks = nil
	c.mu.Unlock()
	for side := range sideLinks {
		_ = side.close(ctx) // Nothing that a caller was promised depends on it.
	}
	return err
}

// dialSide opens another link to the same broker, which lasts until dropSide or Close.
func (c *connection) dialSide(ctx context.Context, options linkOptions) (*link, error) {
	side, err := dialLink(ctx, options)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.link.err(); err != nil {
		side.abandon(err)
		return nil, err
	}
	if c.sideLinks == nil {
		c.sideLinks = map[*link]struct{}{}
	}
	c.sideLinks[side] = struct{}{}
	return side, nil
}

// dropSide closes a side link. The broker rolls back a transaction that is open on it.
func (c *connection) dropSide(ctx context.Context, side *link) {
	c.mu.Lock()
	delete(c.sideLinks, side)
	c.mu.Unlock()
	_ = side.close(ctx) // However it ends, the link is gone and its transaction with it.
}
