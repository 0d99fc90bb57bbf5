package embedded

import (
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/jms/selector"
)

const (
	// maxBatchBytes bounds what one call returns, unless its first message is larger.
	maxBatchBytes = 8 << 20
	// maxExamined bounds the messages that one transaction looks at, so that others get their turn.
	maxExamined = 2048
)

// pick is a waiting message that a consumer should get.
type pick struct {
	message    int64
	deliveries int
}

func messagesOf(picks []pick) []int64 {
	messages := make([]int64, len(picks))
	for i, picked := range picks {
		messages[i] = picked.message
	}
	return messages
}

// candidate is a waiting message under examination.
type candidate struct {
	pick
	expiration int64
	size       int
	// head is read only for a selector.
	head []byte
}

// scan gathers one batch of a mailbox's waiting messages, within one transaction.
type scan struct {
	tx       *session
	mailbox  int64
	selector *selector.Selector
	limit    int
	now      int64

	picks           []pick
	bytes, examined int
	full            bool
}

func newScan(tx *session, mailbox int64, filter *selector.Selector, limit int) *scan {
	return &scan{tx: tx, mailbox: mailbox, selector: filter, limit: limit, now: time.Now().UnixMilli()}
}

// done reports whether the batch is full, or the transaction has looked at its share.
func (s *scan) done() bool { return s.full || s.examined >= maxExamined }

// walk visits the waiting messages with ids above after and up to last, in order, until visit returns false or the scan is done.
func (s *scan) walk(after, last int64, visit func(*candidate) bool) error {
	var row candidate
	return s.tx.each(`SELECT message, deliveries, expiration, size, CASE WHEN ?4 THEN (SELECT head FROM messages WHERE id = message) END
		FROM slots WHERE mailbox = ?1 AND holder = 0 AND message > ?2 AND message <= ?3 ORDER BY message`,
		args{s.mailbox, after, last, s.selector != nil}, args{&row.message, &row.deliveries, &row.expiration, &row.size, &row.head},
		func() bool { return visit(&row) && !s.done() })
}

// wants examines a message. One with a damaged head is left to those who have no selector.
func (s *scan) wants(row *candidate) bool {
	s.examined++
	if row.expiration > 0 && row.expiration <= s.now {
		return false
	}
	if s.selector == nil {
		return true
	}
	m, _, err := decodeHead(row.head)
	if err != nil {
		return false
	}
	setDeliveryCount(m, row.deliveries)
	return s.selector.Matches(m)
}

// add reports whether the message fitted into the batch.
func (s *scan) add(row *candidate) bool {
	if len(s.picks) > 0 && s.bytes+row.size > maxBatchBytes {
		s.full = true
		return false
	}
	s.picks, s.bytes = append(s.picks, row.pick), s.bytes+row.size
	s.full = len(s.picks) >= s.limit
	return true
}

// decodePicks makes messages of the picks' records.
func decodePicks(picks []pick, records []record) []*jms.Message {
	messages := make([]*jms.Message, len(picks))
	for i, picked := range picks {
		messages[i] = records[i].messageOrUnreadable()
		setDeliveryCount(messages[i], picked.deliveries)
	}
	return messages
}

func setDeliveryCount(m *jms.Message, earlierDeliveries int) {
	m.DeliveryCount, m.Redelivered = earlierDeliveries+1, earlierDeliveries > 0
}
