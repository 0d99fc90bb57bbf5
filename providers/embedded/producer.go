package embedded

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jms-connector/jms-connector/jms"
)

type producer struct {
	connection *connection
	idPrefix   string
	lastNumber uint64
	closed     atomic.Bool
}

// outgoing is a copy of a message with the headers that the broker sets.
type outgoing struct {
	jms.Message
	record record
	// refusal is a failure of this message alone.
	refusal error
}

// Send shares one transaction, and so one sync, among all the messages that are not refused.
func (p *producer) Send(ctx context.Context, messages []*jms.Message) []jms.Receipt {
	batch := p.prepare(messages)
	err := p.publish(ctx, batch, false)
	receipts := make([]jms.Receipt, len(batch))
	for i := range batch {
		switch m := &batch[i]; {
		case m.refusal != nil:
			receipts[i].Err = m.refusal
		case err != nil:
			receipts[i].Err = err
		default:
			receipts[i].MessageID = m.MessageID
		}
	}
	return receipts
}

func (p *producer) Commit(ctx context.Context, messages []*jms.Message) ([]string, error) {
	batch := p.prepare(messages)
	if err := p.publish(ctx, batch, true); err != nil {
		return nil, commitFailure(ctx, err)
	}
	ids := make([]string, len(batch))
	for i := range batch {
		ids[i] = batch[i].MessageID
	}
	return ids, nil
}

func (*producer) Groupable(*jms.Message) bool { return true }

func (p *producer) Close(context.Context) error {
	p.closed.Store(true)
	return nil
}

// prepare does all the work that needs no turn at the file.
func (p *producer) prepare(messages []*jms.Message) []outgoing {
	now := time.Now().UnixMilli()
	batch := make([]outgoing, len(messages))
	for i, message := range messages {
		m := &batch[i]
		p.lastNumber++
		m.Message = *message
		m.MessageID = p.idPrefix + strconv.FormatUint(p.lastNumber, 10)
		m.Timestamp, m.Expiration = now, 0
		if m.TimeToLive > 0 {
			m.Expiration = now + max(m.TimeToLive.Milliseconds(), 1)
		}
		if m.DeliveryMode == "" {
			m.DeliveryMode = jms.Persistent
		}
		setDeliveryCount(&m.Message, 0)
		if m.refusal = checkDestination(m.Destination, false); m.refusal == nil {
			m.record, m.refusal = encode(&m.Message)
		}
	}
	return batch
}

// publish stores the messages that are not refused or, with allOrNone, fails at the first that is.
func (p *producer) publish(ctx context.Context, batch []outgoing, allOrNone bool) error {
	if p.closed.Load() {
		return errClosed
	}
	err := p.connection.write(ctx, synced, func(tx *session) error {
		post := postOffice{tx: tx, routes: map[jms.Destination]route{}}
		if _, err := tx.get("SELECT serial FROM counter", nil, &post.serial); err != nil {
			return err
		}
		for i := range batch {
			if err := post.deliver(&batch[i]); err != nil {
				return err
			}
			if allOrNone && batch[i].refusal != nil {
				return &jms.BatchError{Index: i, Err: batch[i].refusal}
			}
		}
		return tx.exec("UPDATE counter SET serial = ?", post.serial)
	})
	if err == nil {
		p.connection.store.bell.ring()
	}
	return err
}

// postOffice puts messages into mailboxes within one transaction.
type postOffice struct {
	tx     *session
	routes map[jms.Destination]route
	serial int64
}

// deliver returns only a failure of the transaction; one of the message goes into its refusal.
func (o *postOffice) deliver(m *outgoing) (err error) {
	if m.refusal != nil {
		return nil
	}
	to, known := o.routes[m.Destination]
	if !known {
		if to, err = findRoute(o.tx, m.Destination); err != nil {
			return err
		}
		o.routes[m.Destination] = to
	}
	if m.refusal = to.refusal; m.refusal != nil {
		return nil
	}
	for _, target := range to.targets {
		if target.selector.Matches(&m.Message) {
			o.serial++
			if err := enqueue(o.tx, target.mailbox, o.serial, m); err != nil {
				return err
			}
		}
	}
	return nil
}
