package operations

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

// brokerDouble is a test double for a provider: one connection to one queue, which
// records each call and answers as the test has scripted.
type brokerDouble struct {
	// Connection is nil: no operation calls the methods that are left out here.
	jms.Connection
	capabilities jms.Capabilities
	// answer decides a call that publishes or settles, and may hold it up. Without it, all succeed.
	answer func(ctx context.Context, c call) error
	// receiveErr fails every Receive and Poll.
	receiveErr error
	// mostPerReceive, unless 0, bounds what one Receive returns.
	mostPerReceive int
	changed        chan struct{}

	mu        sync.Mutex
	calls     []call
	queue     []*jms.Message
	window    int
	lastTag   jms.Tag
	unsettled int
	open      bool
}

type callKind string

const (
	sendCall    callKind = "send"
	publishCall callKind = "commit of sends"
	ackCall     callKind = "ack"
	commitCall  callKind = "commit of acks"
)

// call publishes messages or settles tags.
type call struct {
	kind     callKind
	messages []*jms.Message
	tags     []jms.Tag
}

// String gives the kind of call, and how much it covers.
func (c call) String() string { return fmt.Sprint(c.kind, " ", len(c.messages)+len(c.tags)) }

func newBrokerDouble() *brokerDouble {
	return &brokerDouble{
		capabilities: jms.Capabilities{Transactions: true, Selectors: true, DurableSubscriptions: true},
		changed:      make(chan struct{}, 1),
	}
}

func (b *brokerDouble) connector() *Connector {
	return &Connector{Providers: []schemas.Provider{{
		Name: "double", Schemes: []string{"double"}, Capabilities: b.capabilities,
		NewSettings: func() schemas.ProviderSettings { return b },
	}}}
}

func requestFor(settings schemas.Settings) Request {
	return Request{Connection: schemas.Connection{URL: "double:"}.Values(), Operation: settings.Values()}
}

// enqueue adds count messages that share one body of so many bytes.
func (b *brokerDouble) enqueue(count, size int) {
	body := make([]byte, size)
	b.change(func() {
		for range count {
			id := fmt.Sprint("ID:", int(b.lastTag)+len(b.queue)+1)
			b.queue = append(b.queue, &jms.Message{Headers: jms.Headers{Class: jms.BytesMessage, MessageID: id, DeliveryCount: 1}, Body: body})
		}
	})
}

// holdUp makes every call of a kind wait until the function that it returns is called.
func (b *brokerDouble) holdUp(kind callKind) (release func()) {
	released := make(chan struct{})
	b.answer = func(_ context.Context, c call) error {
		if c.kind == kind {
			<-released
		}
		return nil
	}
	return func() { close(released) }
}

// failAll gives every call of a kind the same error.
func (b *brokerDouble) failAll(kind callKind, err error) {
	b.answer = func(_ context.Context, c call) error {
		if c.kind == kind {
			return err
		}
		return nil
	}
}

func (b *brokerDouble) change(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// observed is the double's state at one moment.
type observed struct {
	calls []call
	// fetched counts the messages that have left the queue, settled or not.
	fetched int
	open    bool
}

func (b *brokerDouble) observe() observed {
	b.mu.Lock()
	defer b.mu.Unlock()
	return observed{calls: slices.Clone(b.calls), fetched: int(b.lastTag), open: b.open}
}

func (b *brokerDouble) history() []string {
	var history []string
	for _, c := range b.observe().calls {
		history = append(history, c.String())
	}
	return history
}

func (b *brokerDouble) perform(ctx context.Context, c call) error {
	b.change(func() { b.calls = append(b.calls, c) })
	if b.answer != nil {
		if err := b.answer(ctx, c); err != nil {
			return err
		}
	}
	b.change(func() { b.unsettled -= len(c.tags) })
	return nil
}

func (*brokerDouble) Bindings() []schemas.Binding                                { return nil }
func (b *brokerDouble) Dialer(schemas.Connection) (jms.Dialer, schemas.Problems) { return b, nil }
func (*brokerDouble) CheckDestination(jms.Destination, bool) error               { return nil }

func (b *brokerDouble) Dial(context.Context, string) (jms.Connection, error) {
	b.change(func() { b.open = true })
	return b, nil
}

func (b *brokerDouble) Close(context.Context) error {
	b.change(func() { b.open = false })
	return nil
}

func (b *brokerDouble) NewProducer(context.Context) (jms.Producer, error) {
	return producerDouble{b}, nil
}

func (b *brokerDouble) NewConsumer(_ context.Context, source jms.Source) (jms.Consumer, error) {
	consumer := consumerDouble{b}
	return consumer, consumer.SetWindow(source.Window)
}

type producerDouble struct{ broker *brokerDouble }

// ungroupable is the message type that the double keeps out of hidden groups.
const ungroupable = "ungroupable"

func (producerDouble) Groupable(m *jms.Message) bool { return m.MessageType != ungroupable }
func (producerDouble) Close(context.Context) error   { return nil }

func (p producerDouble) Send(ctx context.Context, messages []*jms.Message) []jms.Receipt {
	err := p.broker.perform(ctx, call{kind: sendCall, messages: messages})
	return slices.Repeat([]jms.Receipt{{MessageID: "ID:sent", Err: err}}, len(messages))
}

func (p producerDouble) Commit(ctx context.Context, messages []*jms.Message) ([]string, error) {
	if err := p.broker.perform(ctx, call{kind: publishCall, messages: messages}); err != nil {
		return nil, err
	}
	return slices.Repeat([]string{"ID:committed"}, len(messages)), nil
}

type consumerDouble struct{ broker *brokerDouble }

func (consumerDouble) Close(context.Context, []jms.Tag) error { return nil }

func (c consumerDouble) SetWindow(n int) error {
	c.broker.change(func() { c.broker.window = n })
	return nil
}

func (c consumerDouble) Ack(ctx context.Context, tags []jms.Tag) error {
	return c.broker.perform(ctx, call{kind: ackCall, tags: tags})
}

func (c consumerDouble) Commit(ctx context.Context, tags []jms.Tag) error {
	return c.broker.perform(ctx, call{kind: commitCall, tags: tags})
}

func (c consumerDouble) Poll(context.Context) ([]jms.Delivery, error) {
	return nil, c.broker.receiveErr
}

func (c consumerDouble) Receive(ctx context.Context) ([]jms.Delivery, error) {
	for c.broker.receiveErr == nil {
		if deliveries := c.broker.fillWindow(); len(deliveries) > 0 {
			return deliveries, nil
		}
		select {
		case <-c.broker.changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, c.broker.receiveErr
}

func (b *brokerDouble) fillWindow() (deliveries []jms.Delivery) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; b.unsettled < b.window && len(b.queue) > 0 && len(deliveries) < cmp.Or(b.mostPerReceive, unlimited); b.queue = b.queue[1:] {
		b.lastTag++
		b.unsettled++
		deliveries = append(deliveries, jms.Delivery{Message: b.queue[0], Tag: b.lastTag})
	}
	return deliveries
}
