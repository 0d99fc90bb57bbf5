package profiles

import "github.com/jms-connector/jms-connector/jms"

// EventType says what a listener's Event is about.
type EventType string

// The event types.
const (
	// Connected: the subscription is in force.
	Connected EventType = "connected"
	// Retrying: an execution failed, and its message will run again.
	Retrying EventType = "retrying"
	// DeadLettered: a message was copied to the dead-letter destination.
	DeadLettered EventType = "dead_lettered"
	// DeadLetterFailed: the copy failed, so the message stays where it is.
	DeadLetterFailed EventType = "dead_letter_failed"
	// Dropped: under at_most_once, a message was settled and did not run to success, so it is gone.
	Dropped EventType = "dropped"
)

// Event is news from a listener.
type Event struct {
	Type EventType
	// Destination is set for Connected. For a new temporary destination, this is how the host learns its name.
	Destination string
	// MessageID and Err are set for every type but Connected.
	MessageID string
	Err       *jms.Error
}
