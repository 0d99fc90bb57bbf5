package operations

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/jms-connector/jms-connector/schemas"
)

// hostDouble is a test double for the host of one running operation. Each
// of its steps returns once the operation has done all that it can in answer.
type hostDouble[In, Out any] struct {
	inbox chan In
	// die ends the operation's context.
	die   context.CancelFunc
	ended chan struct{}
	err   error

	mu    sync.Mutex
	heard []Out
}

// start also checks that the operation, however it ends, closes its connection.
func start[In, Out any](
	t *testing.T, broker *brokerDouble, operation func(*Connector, context.Context, Request, Host[In, Out]) error, settings schemas.Settings,
) *hostDouble[In, Out] {
	ctx, cancel := context.WithCancel(t.Context())
	h := &hostDouble[In, Out]{inbox: make(chan In), die: cancel, ended: make(chan struct{})}
	go func() {
		defer close(h.ended)
		connector := broker.connector()
		defer connector.Close()
		h.err = operation(connector, ctx, requestFor(settings), Host[In, Out]{Inbox: h.inbox, Send: h.hear})
	}()
	t.Cleanup(func() {
		<-h.ended
		assert.Zero(t, broker.observe().open, "the connection was left open")
	})
	synctest.Wait()
	return h
}

func (h *hostDouble[In, Out]) hear(out Out) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.heard = append(h.heard, out)
	return nil
}

func (h *hostDouble[In, Out]) say(in In) {
	h.inbox <- in
	synctest.Wait()
}

// news gives what the host has been told since it last asked.
func (h *hostDouble[In, Out]) news() []Out {
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	heard := h.heard
	h.heard = nil
	return heard
}

func (h *hostDouble[In, Out]) wait() error {
	<-h.ended
	return h.err
}
