//go:build cgo && (linux || darwin)

package ccsmp

// #include "glue.h"
import "C"

import (
	"sync"
	"sync/atomic"
)

// Handlers run on the session's own thread. They must not block, nor call the library but for reading the message.
type Handlers struct {
	// OnEvent gets a session's events. tag is that of the message or request that is answered, and cause is nil for good news.
	OnEvent func(event SessionEvent, tag uintptr, cause *Error)
	// OnDown says that the broker has ended a flow that was bound.
	OnDown func(cause *Error)
	// OnActive says whether a flow with FlowTellsActive is the one that its endpoint feeds. It starts as one that is not.
	OnActive func(active bool)
	// OnMessage gets a flow's or a subscription's messages, each valid only during the call.
	OnMessage func(Message)
}

// registry maps user values to Handlers. Unlike cgo.Handle it bears a lookup after deletion,
// as the library does not promise that its callbacks have ended when a flow's destruction returns.
var (
	registry sync.Map
	lastUser atomic.Uintptr
)

func handlersOf(user C.uintptr_t) (handlers Handlers, registered bool) {
	value, _ := registry.Load(user)
	handlers, registered = value.(Handlers)
	return handlers, registered
}

//export goSessionEvent
func goSessionEvent(user C.uintptr_t, code C.unsigned, tag C.uintptr_t) {
	var cause *Error
	event := SessionEvent(code)
	switch event {
	case SessionUp, SessionResumed, PublishConfirmed, ProvisionConfirmed, SubscriptionConfirmed, UnsubscribeConfirmed:
	default:
		cause = lastError()
	}
	if handlers, registered := handlersOf(user); registered {
		handlers.OnEvent(event, uintptr(tag), cause)
	}
}

//export goFlowEvent
func goFlowEvent(user C.uintptr_t, code C.unsigned) {
	switch handlers, registered := handlersOf(user); {
	case !registered:
	case code == flowDown:
		handlers.OnDown(lastError())
	case (code == flowActive || code == flowInactive) && handlers.OnActive != nil:
		handlers.OnActive(code == flowActive)
	}
}

//export goMessage
func goMessage(user C.uintptr_t, message C.sol_handle) {
	if handlers, registered := handlersOf(user); registered {
		handlers.OnMessage(Message(message))
	}
}
