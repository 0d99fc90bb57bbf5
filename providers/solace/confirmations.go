//go:build cgo && (linux || darwin)

package solace

import (
	"sync"

	"github.com/jms-connector/jms-connector/providers/solace/ccsmp"
)

// answer is the broker's word on a request, or on one message of a Send; refusal is nil for a confirmation.
type answer struct {
	index   int
	refusal *ccsmp.Error
}

// confirmations routes the broker's answers, which carry a tag, to the call that waits for them.
type confirmations struct {
	mu      sync.Mutex
	lastTag uintptr
	waiting map[uintptr]waiter
}

type waiter struct {
	index int
	// answers has room for every message of its Send.
	answers chan<- answer
}

func (c *confirmations) expect(index int, answers chan<- answer) (tag uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = map[uintptr]waiter{}
	}
	c.lastTag++
	c.waiting[c.lastTag] = waiter{index: index, answers: answers}
	return c.lastTag
}

func (c *confirmations) forget(tag uintptr) (waiter, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w, found := c.waiting[tag]
	delete(c.waiting, tag)
	return w, found
}

func (c *confirmations) answer(tag uintptr, refusal *ccsmp.Error) {
	if w, found := c.forget(tag); found {
		w.answers <- answer{index: w.index, refusal: refusal}
	}
}
