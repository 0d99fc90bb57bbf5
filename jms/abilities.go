package jms

import "context"

// The optional parts of the provider contract. Capabilities says which a provider has.

// Rejecter is a Consumer that can leave dead-lettering to its broker.
type Rejecter interface {
	// Reject tells the broker never to deliver these again. Its own settings decide whether it keeps them elsewhere.
	// It may overlap an Ack.
	Reject(ctx context.Context, tags []Tag) error
}

// Relayer is a Consumer whose commit can also publish.
type Relayer interface {
	// Relay publishes the messages, in order, and settles exactly these deliveries, all in one broker transaction.
	// It takes the place of a Commit, and returns the messages' ids once that would survive a crash.
	//
	// A *BatchError names a message that was refused: nothing was done, and the deliveries are still out with this
	// consumer. A temporary destination that is gone refuses with ErrRejected. Any other failure is as for Commit, and
	// the consumer is then good only for closing. With Capabilities.SessionCommits, there is exactly one tag.
	Relay(ctx context.Context, tags []Tag, messages []*Message) ([]string, error)
}

// Peeker is a Connection that can show a queue's messages without delivering them.
type Peeker interface {
	// Peek walks the messages of a Queue that match selector, which may be empty. It changes
	// nothing about them. Whether it shows those that are out with a consumer is the broker's affair.
	Peek(ctx context.Context, queue Destination, selector string) (Cursor, error)
}

// Cursor is a walk through a queue, in bounded memory. Calls must not overlap.
type Cursor interface {
	// Next returns one or more messages, in the queue's order, or else an error: io.EOF at the end of the
	// queue, or ErrTooLarge where the broker is known to have stopped short of that.
	Next(ctx context.Context) ([]*Message, error)
	Close(ctx context.Context) error
}

// Unsubscriber is a Connection that can end a durable subscription.
type Unsubscriber interface {
	// Unsubscribe deletes the subscription that Source.Subscription would name, with the messages that it holds.
	// One that has a consumer fails as InUse, and one that does not exist with ErrRejected.
	Unsubscribe(ctx context.Context, subscription string) error
}

// Lister is a Connection whose broker can tell its destinations.
type Lister interface {
	// Destinations gives the queues and topics, in any order, without temporary ones or the broker's own.
	// It fails with ErrUnsupported where this broker is known not to tell.
	Destinations(ctx context.Context) ([]Destination, error)
}

// SelectorChecker is a Dialer whose broker cannot take every valid selector.
type SelectorChecker interface {
	// CheckSelector refuses with ErrUnsupported, without connecting, a selector that would not pick what JMS says on this source.
	CheckSelector(source Destination, selector string) error
}

// Describer is a Connection whose destinations each hold one type of payload; see Capabilities.TypedDestinations.
type Describer interface {
	// PayloadType names the destination type of d's documents, or is empty if d takes several.
	PayloadType(ctx context.Context, d Destination) (string, error)
	// PayloadSchema gives the XML Schema of d's documents, or is empty if they have none.
	PayloadSchema(ctx context.Context, d Destination) (string, error)
}
