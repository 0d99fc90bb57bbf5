package operations

import (
	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
)

// GetInput is what the host says during a Get. Its counts are of items, from the start of the call.
type GetInput struct {
	// Held says that the host holds that many. Without a transaction, they are acknowledged at once.
	Held int
	// Finish ends the call, at any time. With a transaction, it commits the Held items; 0 is a rollback.
	Finish bool
	// Seen goes with Finish: that many reached the application, and so count as delivered.
	Seen int
}

// GetOutput is what the host is told during a Get: Opened, then items, then Ended.
type GetOutput struct {
	Opened *GetOpened
	Items  []GetItem
	// Warning says why the call may return fewer messages than the broker has.
	Warning string
	// Ended says that no more items follow. The call then waits for Finish.
	Ended bool
}

// GetOpened says that the subscription is in force.
type GetOpened struct {
	Transacted bool
}

// GetItem is a document or, for a message that stays on the broker, an error with the message's headers.
type GetItem struct {
	Document profiles.Received
	Err      *jms.Error
}
