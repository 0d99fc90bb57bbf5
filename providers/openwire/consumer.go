package openwire

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/internal/signals"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

const (
	// Classic pages a queue in 200 messages at a time, and may then sit idle
	// until an ack or a prefetch wakes it. So it gets one every nudgeEvery
	// messages, and once more when none has come for nudgeAfter.
	nudgeEvery = 100
	nudgeAfter = 20 * time.Millisecond
	// secondPullMillis covers the broker's paging: with a selector, about one immediate pull in fifty misses a message.
	secondPullMillis = 50
	// The broker's window counts messages, so a run of large ones after small ones can far exceed what was
	// asked for. Past these many bytes the link stops reading. A non-durable subscription is meant to hold more.
	maxReadyBytes          = 16 << 20
	maxTransientReadyBytes = 96 << 20
	// maxReceiveBytes bounds what one Receive decodes, and so inflates.
	maxReceiveBytes = 8 << 20
)

// javaPrefetches are the Java client's defaults, which a broker's policy replaces with its own value.
var javaPrefetches = []int{100, 500, 1000, math.MaxInt16}

type arrival struct {
	tag          jms.Tag
	message      *wire.Message
	redeliveries int32
}

type consumer struct {
	link        *link
	id          wire.ConsumerID
	destination wire.Destination
	arrived     chan struct{}
	// transient says that nobody will deliver this consumer's messages again.
	transient bool
	// sinceNudge belongs to the receiving goroutine.
	sinceNudge int

	// controlling keeps changes of the window in order on the wire. It is taken before mu.
	controlling sync.Mutex
	// The window is a prefetch on Classic, and a credit on Artemis.
	prefetch int32
	credit   *credit

	mu         sync.Mutex
	closed     bool
	lastTag    jms.Tag
	ready      []arrival
	readyBytes int
	// emptyPulls counts the pulls that the broker has answered with no message.
	emptyPulls int
	unsettled  map[jms.Tag]wire.MessageID
	// ledger is nil on Classic.
	ledger *ledger
}

func openConsumer(ctx context.Context, l *link, source jms.Source) (jms.Consumer, error) {
	if err := l.checkSource(source.Destination); err != nil {
		return nil, err
	}
	c := &consumer{
		link:        l,
		id:          wire.ConsumerID{Connection: l.id.Value, Session: sessionNumber, Value: l.sequence.Add(1)},
		destination: toWireDestination(source.Destination),
		arrived:     make(chan struct{}, 1),
		transient:   source.Destination.IsTopic() && source.Subscription == "",
		prefetch:    prefetchFor(source.Window),
		unsettled:   map[jms.Tag]wire.MessageID{},
	}
	if l.artemis.Load() {
		c.prefetch, c.credit, c.ledger = clampWindow(source.Window), newCredit(source.Window), newLedger()
	}
	l.mu.Lock()
	l.consumers[c.id.Value] = c
	l.mu.Unlock()
	err := l.request(ctx, &wire.ConsumerInfo{
		ID: c.id, Destination: c.destination, Prefetch: c.prefetch, Selector: source.Selector,
		ClientID: cmp.Or(l.options.clientID, l.id.Value), Subscription: source.Subscription,
	})
	if err != nil {
		c.detach()
		if ctx.Err() != nil {
			// The broker may yet open it, and would then hand it messages that nobody reads.
			_ = l.post(&wire.RemoveInfo{ID: &c.id, LastDelivered: wire.NoneDelivered})
		}
		if source.Selector != "" && strings.Contains(err.Error(), "Couldn't create TopicSubscription") {
			// The broker hides its parser's complaint behind these words.
			return nil, jms.Because(jms.ErrInvalidConfig, "ActiveMQ cannot read the selector", err)
		}
		return nil, err
	}
	return c, nil
}

func prefetchFor(window int) int32 {
	if slices.Contains(javaPrefetches, window) {
		window++
	}
	return clampWindow(window)
}

func clampWindow(window int) int32 { return int32(min(max(window, 0), math.MaxInt32)) }

// arrive runs on the link's reader, and must not block.
func (c *consumer) arrive(dispatch *wire.MessageDispatch) {
	c.mu.Lock()
	if message, ok := dispatch.Message.(*wire.Message); ok {
		if c.lastTag++; c.ledger != nil {
			c.lastTag = c.ledger.enter(c.lastTag, message.ID)
		}
		c.ready = append(c.ready, arrival{tag: c.lastTag, message: message, redeliveries: dispatch.Redeliveries})
		c.unsettled[c.lastTag], c.readyBytes = message.ID, c.readyBytes+wireSize(message)
	} else {
		c.emptyPulls++
	}
	c.mu.Unlock()
	signals.Wake(c.arrived)
}

func wireSize(m *wire.Message) int { return len(m.Content) + len(m.Properties) }

func (c *consumer) overfull() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.transient {
		return c.readyBytes > maxTransientReadyBytes
	}
	return c.readyBytes > maxReadyBytes
}

func (c *consumer) usable() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errClosed
	}
	return c.link.err()
}

func (c *consumer) SetWindow(n int) error {
	if err := c.usable(); err != nil {
		return err
	}
	c.controlling.Lock()
	defer c.controlling.Unlock()
	if c.credit == nil {
		c.prefetch = prefetchFor(n)
		return c.sendPrefetch(c.prefetch)
	}
	c.credit.window = n
	return c.stopFlow()
}

// nudge gets a broker going that may have stopped for no good reason; see nudgeEvery and credit.doubtful.
func (c *consumer) nudge() error {
	c.sinceNudge = 0
	c.controlling.Lock()
	defer c.controlling.Unlock()
	if c.credit != nil {
		return c.stopFlow()
	}
	return c.sendPrefetch(c.prefetch)
}

func (c *consumer) sendPrefetch(prefetch int32) error {
	return c.link.post(&wire.ConsumerControl{ID: c.id, Destination: c.destination, Prefetch: prefetch})
}

func (c *consumer) Receive(ctx context.Context) ([]jms.Delivery, error) {
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := c.usable(); err != nil {
			return c.salvage(err)
		}
		// From here on, only a broken link or the end of ctx fails a step, and the next turn reports either.
		if c.sinceNudge >= nudgeEvery && c.nudge() != nil {
			continue
		}
		if deliveries := c.take(); len(deliveries) > 0 {
			if c.credit == nil {
				c.sinceNudge += len(deliveries)
			}
			return deliveries, nil
		}
		var idle <-chan time.Time
		switch {
		case c.credit != nil:
			doubtful, err := c.resumeFlow(ctx)
			if err != nil && ctx.Err() == nil {
				c.link.broke(err)
			}
			if doubtful {
				idle = time.After(recountAfter)
			}
		case c.sinceNudge > 0:
			idle = time.After(nudgeAfter)
		}
		select {
		case <-idle:
			c.sinceNudge = nudgeEvery
		case <-c.arrived:
		case <-c.link.done:
		case <-ctx.Done():
		}
	}
}

// salvage gives what a non-durable subscription had received when its link broke, and the failure only after that.
func (c *consumer) salvage(failure error) ([]jms.Delivery, error) {
	c.mu.Lock()
	closed := c.closed || c.link.closed.Load()
	c.mu.Unlock()
	if c.transient && !closed {
		if deliveries := c.take(); len(deliveries) > 0 {
			return deliveries, nil
		}
	}
	return nil, failure
}

// take decodes the messages that have arrived, up to maxReceiveBytes.
func (c *consumer) take() []jms.Delivery {
	c.mu.Lock()
	ready := c.ready
	c.mu.Unlock()
	deliveries := make([]jms.Delivery, 0, len(ready))
	for size := 0; len(deliveries) < len(ready) && size < maxReceiveBytes; {
		next := &ready[len(deliveries)]
		message := fromWire(next.message, next.redeliveries)
		deliveries = append(deliveries, jms.Delivery{Message: message, Tag: next.tag})
		size += message.Size()
	}
	c.mu.Lock()
	for _, taken := range c.ready[:len(deliveries)] {
		c.readyBytes -= wireSize(taken.message)
	}
	clear(c.ready[:len(deliveries)])
	c.ready = c.ready[len(deliveries):]
	c.mu.Unlock()
	signals.Wake(c.link.mayRead)
	return deliveries
}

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
	timeout := time.After(c.link.options.requestTimeout + secondPullMillis*time.Millisecond)
	for {
		select {
		case <-c.arrived:
			if deliveries := c.take(); len(deliveries) > 0 || c.emptyPullCount() > emptyBefore {
				return deliveries, nil
			}
		case <-timeout:
			c.link.stall()
		case <-c.link.done:
			return nil, c.link.err()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *consumer) emptyPullCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.emptyPulls
}

func (c *consumer) Close(ctx context.Context, seen []jms.Tag) error {
	c.mu.Lock()
	wasClosed := c.closed
	c.closed = true
	// The broker raises the counts up to the message that is named, and none if that one is settled.
	last, lastDelivered := jms.Tag(0), int64(wire.NoneDelivered)
	for _, tag := range slices.Concat(seen, c.ledger.postponed()) {
		if id, unsettled := c.unsettled[tag]; unsettled && tag > last {
			last, lastDelivered = tag, id.BrokerSequence
		}
	}
	c.mu.Unlock()
	if wasClosed {
		return nil
	}
	defer c.detach()
	return c.link.request(ctx, &wire.RemoveInfo{ID: &c.id, LastDelivered: lastDelivered})
}

func (c *consumer) detach() {
	c.link.mu.Lock()
	delete(c.link.consumers, c.id.Value)
	c.link.mu.Unlock()
	signals.Wake(c.link.mayRead)
}
