// Package operations carries out the connector's operations: batching, delivery policy,
// redelivery, dead-lettering, reconnecting and pooling. It knows no broker and no gRPC.
package operations

import (
	"context"

	"github.com/jms-connector/jms-connector/schemas"
)

// Connector runs operations on a set of providers, any number at once.
type Connector struct {
	Providers []schemas.Provider

	listeners sharing
	pools     pools
	branches  branches
}

// Close ends the connections that are kept between operations. XA branches that are not prepared are rolled back.
func (c *Connector) Close() {
	c.pools.close()
	c.branches.close()
}

// Request holds a host's settings for one operation.
type Request struct {
	Connection, Operation, Container schemas.Values
	// TargetConnection is set for a Move to another broker.
	TargetConnection schemas.Values
}

// Host is the other end of a running operation.
type Host[In, Out any] struct {
	// Inbox is closed when the host will say no more.
	Inbox <-chan In
	// Send is never called by two goroutines at once. It blocks while the host is not reading.
	Send func(Out) error
}

// untilHostSays gives a context that ends when the host says its last word, or has gone.
func untilHostSays[In any](ctx context.Context, inbox <-chan In, isLast func(In) bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for {
			select {
			case input, open := <-inbox:
				if !open || isLast(input) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

// Validate checks a request without connecting. With no operation, it checks the connection alone.
func (c *Connector) Validate(operation schemas.Operation, request Request) schemas.Problems {
	var problems schemas.Problems
	switch operation {
	case "":
		_, problems = schemas.Resolve(c.Providers, request.Connection)
	case schemas.SendOperation:
		_, problems = c.planSend(request)
	case schemas.GetOperation:
		_, problems = c.planGet(request)
	case schemas.ListenOperation:
		_, problems = c.planListen(request)
	case schemas.RequestOperation:
		_, problems = c.planRequest(request)
	case schemas.MoveOperation:
		_, problems = c.planMove(request)
	case schemas.UnsubscribeOperation:
		_, problems = c.planUnsubscribe(request)
	case schemas.XAOperation:
		_, problems = c.planXA(request)
	default:
		problems.Addf("operation", "must be one of %v, not %q", schemas.AllOperations(), operation)
	}
	return problems
}

// TestConnection logs in to the broker and out again, and says what the broker is.
func (c *Connector) TestConnection(ctx context.Context, connection schemas.Values) (provider, broker string, err error) {
	resolved, problems := schemas.Resolve(c.Providers, connection)
	if problems != nil {
		return "", "", problems
	}
	link, err := resolved.Dialer.Dial(ctx, resolved.Settings.ClientID)
	if err != nil {
		return "", "", err
	}
	return resolved.Provider.Name, link.Broker(), link.Close(ctx)
}
