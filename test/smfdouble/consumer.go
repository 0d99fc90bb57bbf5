package smfdouble

import (
	"slices"
	"sort"

	"github.com/jms-connector/jms-connector/jms/selector"
)

// maxUnsettled is a broker's default for the messages that one flow may have out.
const maxUnsettled = 10_000

// The outcomes of a settlement, as numbered on the wire.
const (
	outcomeAccepted = 0
	outcomeFailed   = 1
	outcomeRejected = 3
)

// consumer is a flow of guaranteed messages to a client.
type consumer struct {
	connection *connection
	endpoint   *endpoint
	// session is nil unless the flow is transacted.
	session *session
	id      uint32
	// record is the flow's index in the server's binds.
	record                               int
	selector                             *selector.Selector
	isBrowser, noLocal, wantsFlowChanges bool

	// next is the first message that the flow has yet to consider, or nil. It
	// spares each delivery a search past those that are out or not selected.
	next *stored
	// inTransit has the ids that the client has not reported receiving; window bounds their number.
	inTransit []uint64
	window    int
	lastID    uint64
	// unsettled is in order of id.
	unsettled []delivery
}

// delivery has a new id each time, as a client silently drops an id that it has had before.
type delivery struct {
	id uint64
	*stored
}

func (flow *consumer) deliverNext() bool {
	isFull := len(flow.inTransit) >= flow.window || !flow.isBrowser && len(flow.unsettled) >= maxUnsettled
	if isFull || flow.connection.closed {
		return false
	}
	for flow.next != nil {
		m := flow.next
		flow.next = storedAt(m.element.Next())
		switch {
		case m.isOut && !flow.isBrowser, flow.noLocal && m.origin == flow.connection:
		case !m.isOut && m.hasExpired():
			flow.endpoint.discard(m)
		case m.isSelectedBy(flow.selector):
			flow.deliver(m)
			return true
		}
	}
	return false
}

func (flow *consumer) deliver(m *stored) {
	s := flow.connection.server
	s.lastMessageID++
	id, mode := s.lastMessageID, byte(0)
	if m.isPersistent() {
		mode = 1
	}
	header := slices.Concat(
		m.contentHeader(), m.header.encode(headerTimeToLive), parameter(headerDeliveryMode, u8(mode)),
		parameter(headerFlowID, u32(flow.id)), parameter(headerMessageID, u64(id)), parameter(headerPreviousID, u64(flow.lastID)))
	if m.deliveries > 0 {
		header = append(header, parameter(headerRedelivered)...)
		if !s.options.NoDeliveryCounts {
			header = append(header, parameter(headerRedeliveryCount, u32(uint32(m.deliveries)))...)
		}
	}
	flow.connection.send(flagGuaranteed|m.flags&flagDMQEligible, protocolMessage, header, m.body)

	if !flow.isBrowser {
		m.isOut = true
		m.deliveries++
	}
	flow.lastID, flow.inTransit, flow.unsettled = id, append(flow.inTransit, id), append(flow.unsettled, delivery{id, m})
}

func (c *connection) acknowledge(request control) {
	flow := c.consumers[request.handle(paramFlowID)]
	if flow == nil {
		return
	}
	flow.noteReceived(request.number(paramLastAcked))
	flow.setWindow(request)
	// Only a commit settles the messages of a transacted flow.
	if flow.session == nil {
		for _, ack := range request.each(paramAckRange) {
			flow.settle(ack.number(8), ack.number(8), ack.byte())
		}
	}
	flow.endpoint.dispatch()
}

func (flow *consumer) noteReceived(lastID uint64) {
	for len(flow.inTransit) > 0 && flow.inTransit[0] <= lastID {
		flow.inTransit = flow.inTransit[1:]
	}
}

func (flow *consumer) setWindow(request control) {
	if request.has(paramWindow) || request.has(paramWideWindow) {
		flow.window = int(max(request.number(paramWindow), request.number(paramWideWindow)))
	}
	record := &flow.connection.server.binds[flow.record]
	record.Window = max(record.Window, flow.window)
}

// span gives the bounds, within unsettled, of the deliveries from one id to another inclusive.
func (flow *consumer) span(firstID, lastID uint64) (from, to int) {
	from = sort.Search(len(flow.unsettled), func(i int) bool { return flow.unsettled[i].id >= firstID })
	to = sort.Search(len(flow.unsettled), func(i int) bool { return flow.unsettled[i].id > lastID })
	return from, max(from, to)
}

func (flow *consumer) settle(firstID, lastID uint64, outcome byte) {
	e := flow.endpoint
	from, to := flow.span(firstID, lastID)
	for _, d := range flow.unsettled[from:to] {
		switch outcome {
		case outcomeAccepted:
			e.remove(d.stored)
		case outcomeRejected:
			e.server.counts.Rejected++
			e.discard(d.stored)
		case outcomeFailed:
			e.server.counts.Failed++
			e.takeBack(d.stored)
		default:
			e.takeBack(d.stored)
		}
	}
	// Closing the gap from the front costs nothing when settlement is in order.
	copy(flow.unsettled[to-from:], flow.unsettled[:from])
	clear(flow.unsettled[:to-from])
	flow.unsettled = flow.unsettled[to-from:]
}

// handBackAll also restarts the chain of ids, as a client expects after a rollback. The caller dispatches.
func (flow *consumer) handBackAll() {
	if !flow.isBrowser {
		for _, d := range flow.unsettled {
			flow.endpoint.takeBack(d.stored)
		}
	}
	flow.unsettled, flow.inTransit, flow.lastID = nil, nil, 0
}
