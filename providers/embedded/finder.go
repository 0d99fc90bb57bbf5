package embedded

import (
	"math"

	"github.com/jms-connector/jms-connector/jms/selector"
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

// next picks up to limit messages, in order. With no picks and unfinished set, it must be called again.
func (f *finder) next(tx *session, limit int) (picks []pick, unfinished bool, err error) {
	if err := f.noticeHandBacks(tx); err != nil {
		return nil, false, err
	}
	s := newScan(tx, f.seat.mailbox, f.selector, limit)
	err = f.advance(s, 0, math.MaxInt64)
	return s.picks, s.done(), err
}

// advance examines the messages with ids above after and up to last that it has not passed.
func (f *finder) advance(s *scan, after, last int64) (err error) {
	for mustResume := true; mustResume && err == nil; {
		mustResume = false
		err = s.walk(after, last, func(row *candidate) bool {
			passed := &f.passed[bandOf(row.message)]
			switch {
			case row.message <= *passed:
				after, mustResume = *passed, true
			case !s.wants(row):
				*passed = row.message
			default:
				s.add(row)
			}
			return !mustResume
		})
	}
	return err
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
