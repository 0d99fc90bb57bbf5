package openwire

import (
	"slices"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/internal/deliveries"
	"github.com/jms-connector/jms-connector/providers/internal/signals"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// acks settles each run of consecutive tags with one ack. Tags follow the
// broker's own list of dispatched messages, so a run covers nothing else; on Artemis, the ledger sees to that.
// The tags are checked here since the broker takes an ack for an unknown message in silence.
func (c *consumer) acks(tags []jms.Tag, transaction wire.Object) ([]*wire.MessageAck, error) {
	if err := c.usable(); err != nil {
		return nil, err
	}
	c.controlling.Lock()
	defer c.controlling.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	tags, err := deliveries.InOrder(c.unsettled, tags)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(tags, c.ledger.isPostponed); i >= 0 {
		return nil, deliveries.NotOut(tags[i])
	}
	tags = c.ledger.release(tags, c.unsettled)
	var acks []*wire.MessageAck
	for rest := tags; len(rest) > 0; {
		run := 1
		for run < len(rest) && rest[run] == rest[run-1]+1 {
			run++
		}
		acks = append(acks, &wire.MessageAck{
			Consumer: c.id, Destination: c.destination, Transaction: transaction,
			First: c.unsettled[rest[0]], Last: c.unsettled[rest[run-1]], Count: int32(c.credit.refund(run)),
		})
		rest = rest[run:]
	}
	for _, tag := range tags {
		delete(c.unsettled, tag)
	}
	if c.credit.awaitsRoom() {
		signals.Wake(c.arrived)
	}
	return acks, nil
}
