package openwire

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/jms/selector"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// browseWindow is how many messages a browser may have out.
const browseWindow = 128

// cursor walks a queue with browsers, and applies the selector itself: Classic ends a browse at the first page without a match.
//
// Classic also ends one at maxBrowsePageSize, with no sign, on a queue that any policy entry covers.
// So a browser that showed something is followed by another, for the messages that came in later.
type cursor struct {
	link     *link
	queue    wire.Destination
	selector *selector.Selector
	// browser is nil once end is set.
	browser *feed
	end     error
	// progressed says that this browser has shown a message.
	progressed bool
	// credit is the ack for what has been taken since the last one. It settles nothing, and frees the window.
	credit wire.MessageAck
	// latest is the highest BrokerInTime so far. latestIDs lists, for a selector, the messages that have it.
	latest    int64
	latestIDs strings.Builder
}

func (c *connection) Peek(ctx context.Context, queue jms.Destination, selectorText string) (jms.Cursor, error) {
	if queue.IsTopic() {
		return nil, jms.Errorf(jms.ErrInvalidConfig, "only a queue can be peeked at, and %v is not one", queue)
	}
	if err := c.link.checkSource(queue); err != nil {
		return nil, err
	}
	parsed, err := selector.Parse(selectorText)
	if err != nil {
		return nil, err
	}
	walk := &cursor{link: c.link, queue: toWireDestination(queue), selector: parsed}
	if err := walk.browse(ctx, ""); err != nil {
		return nil, err
	}
	return walk, nil
}

func (c *cursor) browse(ctx context.Context, brokerSelector string) (err error) {
	c.browser, err = openFeed(ctx, c.link, wire.ConsumerInfo{Destination: c.queue, Browser: true, Prefetch: browseWindow, Selector: brokerSelector})
	c.progressed, c.credit = false, wire.MessageAck{}
	return err
}

func (c *cursor) Next(ctx context.Context) ([]*jms.Message, error) {
	var matches []*jms.Message
	for size := 0; c.end == nil && size < maxReceiveBytes; {
		dispatch, _ := c.browser.take()
		if dispatch == nil && len(matches) > 0 {
			break
		}
		if dispatch == nil {
			var err error
			if dispatch, err = c.browser.next(ctx); err != nil {
				return nil, err
			}
		}
		if dispatch == nil {
			c.end = c.turnPage(ctx)
			continue
		}
		c.note(messageOf(dispatch))
		if m := c.shown(dispatch); m != nil && c.selector.Matches(m) {
			matches, size = append(matches, m), size+m.Size()
		}
	}
	if len(matches) == 0 {
		return nil, c.end
	}
	return matches, nil
}

// shown gives the message as its next delivery would, or nil if there will be none.
// Artemis shows a browser what has expired, and counts one delivery too few.
func (c *cursor) shown(dispatch *wire.MessageDispatch) *jms.Message {
	in := messageOf(dispatch)
	if !c.link.artemis.Load() {
		return fromWire(in, dispatch.Redeliveries)
	}
	if hasExpired(in) {
		return nil
	}
	return fromWire(in, dispatch.Redeliveries+1)
}

func (c *cursor) note(m *wire.Message) {
	c.progressed = true
	if m.BrokerInTime > c.latest {
		c.latest = m.BrokerInTime
		c.latestIDs.Reset()
	}
	if m.BrokerInTime == c.latest && c.latestIDs.Len() <= wire.MaxHeaderLength {
		c.latestIDs.WriteString("," + selector.Quote(m.ID.String()))
	}
	if c.credit.Count == 0 {
		c.credit = wire.MessageAck{Consumer: c.browser.id, Destination: c.queue, First: m.ID}
	}
	c.credit.Last = m.ID
	if c.credit.Count++; c.credit.Count == browseWindow/2 {
		_ = c.link.post(&c.credit) // A broken link fails the next wait.
		c.credit.Count = 0
	}
}

// turnPage follows the end of a browser. It returns nil if the walk goes on.
func (c *cursor) turnPage(ctx context.Context) error {
	err := c.browser.close(ctx)
	if c.browser = nil; err != nil {
		return err
	}
	if !c.progressed || c.link.artemis.Load() {
		return io.EOF
	}
	later := fmt.Sprintf("JMSActiveMQBrokerInTime > %d", c.latest)
	unseen := fmt.Sprintf("%s OR JMSActiveMQBrokerInTime = %d AND JMSMessageID NOT IN (%s)", later, c.latest, strings.TrimPrefix(c.latestIDs.String(), ","))
	if c.latestIDs.Len() == 0 || len(unseen) > wire.MaxHeaderLength {
		unseen = later
	}
	return c.browse(ctx, unseen)
}

func (c *cursor) Close(ctx context.Context) error {
	browser := c.browser
	if c.browser, c.end = nil, errClosed; browser == nil {
		return nil
	}
	return browser.close(ctx)
}
