//go:build cgo && (linux || darwin)

package ccsmp

// #include "glue.h"
import "C"

import "runtime/cgo"

// Handlers run on the session's own thread. They must not block, nor call the library but for reading the message.
type Handlers struct {
	// OnEvent gets a session's events. tag is that of a confirmed or rejected message, and cause is nil for good news.
	OnEvent func(event SessionEvent, tag uintptr, cause *Error)
	// OnDown says that the broker has ended a flow.
	OnDown func(cause *Error)
	// OnMessage gets a flow's or a subscription's messages, each valid only during the call.
	OnMessage func(Message)
}

func handlersOf(user C.uintptr_t) Handlers {
	handlers, _ := cgo.Handle(user).Value().(Handlers)
	return handlers
}

//export goSessionEvent
func goSessionEvent(user C.uintptr_t, code C.unsigned, tag C.uintptr_t) {
	var cause *Error
	event := SessionEvent(code)
	if event != SessionUp && event != SessionResumed && event != PublishConfirmed {
		cause = lastError()
	}
	handlersOf(user).OnEvent(event, uintptr(tag), cause)
}

//export goFlowEvent
func goFlowEvent(user C.uintptr_t, code C.unsigned) {
	if code == flowDown || code == flowBindFailed {
		handlersOf(user).OnDown(lastError())
	}
}

//export goMessage
func goMessage(user C.uintptr_t, message C.sol_handle) { handlersOf(user).OnMessage(Message(message)) }
