package embedded

import (
	"time"

	"github.com/jms-connector/jms-connector/jms/selector"
)

const (
	// maxBatchBytes bounds what one Receive returns, unless its first message is larger.
	maxBatchBytes = 8 << 20
	// maxExamined bounds the messages that one transaction looks at, so that others get their turn.
	maxExamined = 2048
)

// finder picks the messages that a consumer should get next. It remembers how far it has
// looked, so a message that the selector refuses is looked at once and not on every wake-up.
// It is a value: work on a copy, and keep the copy once its picks are claimed.
type finder struct {
	seat     seat
	selector *selector.Selector
	// passed is, for each priority, an id up to which no waiting message is of use. New
	// messages have higher ids, so this holds until some are handed back to the mailbox.
	passed    [bandCount]int64
	handBacks int64
}

// pick is a waiting message that a consumer should get.
type pick struct {
	message    int64
	deliveries int
}

// next picks up to limit messages, in order. With no picks and unfinished set, it must be called again.
func (f *finder) next(tx *session, limit int) (picks []pick, unfinished bool, err error) {
	if err := f.noticeHandBacks(tx); err != nil {
		return nil, false, err
	}
	var (
		row                    pick
		expiration             int64
		head                   []byte
		size, bytes, examined  int
		now, after, mustResume = time.Now().UnixMilli(), int64(0), true
	)
	examine := func() bool {
		band := bandOf(row.message)
		switch {
		case row.message <= f.passed[band]:
			after, mustResume = f.passed[band], true
			return false
		case expiration > 0 && expiration <= now, !f.selects(head, row.deliveries):
			f.passed[band] = row.message
		case len(picks) > 0 && bytes+size > maxBatchBytes:
			return false
		default:
			picks, bytes = append(picks, row), bytes+size
		}
		examined++
		return len(picks) < limit && examined < maxExamined
	}
	for mustResume && err == nil {
		mustResume = false
		err = tx.each(`SELECT message, deliveries, expiration, size, CASE WHEN ?3 THEN (SELECT head FROM messages WHERE id = message) END
			FROM slots WHERE mailbox = ?1 AND holder = 0 AND message > ?2 ORDER BY message`,
			args{f.seat.mailbox, after, f.selector != nil}, args{&row.message, &row.deliveries, &expiration, &size, &head}, examine)
	}
	return picks, examined == maxExamined, err
}

func (f *finder) noticeHandBacks(tx *session) error {
	var handBacks int64
	found, err := tx.get("SELECT hand_backs FROM mailboxes WHERE id = (SELECT mailbox FROM consumers WHERE id = ?)",
		args{f.seat.consumer}, &handBacks)
	switch {
	case err != nil:
		return err
	case !found:
		return errEvicted
	case handBacks != f.handBacks:
		f.handBacks, f.passed = handBacks, [bandCount]int64{}
	}
	return nil
}

// selects leaves a message with a damaged head to the consumers that have no selector.
func (f *finder) selects(head []byte, deliveries int) bool {
	if f.selector == nil {
		return true
	}
	m, _, err := decodeHead(head)
	if err != nil {
		return false
	}
	setDeliveryCount(m, deliveries)
	return f.selector.Matches(m)
}
