// Package heapfloor spares a process whose messages only pass through it most of its garbage collections.
package heapfloor

import "os"

// size is about how much more memory a busy process then takes.
const size = 8 << 20

// ballast counts as live, but is never touched, and so takes no memory itself.
var ballast []byte //nolint:unused // It has only to be reachable.

// Raise is for an executable's start, and does nothing where GOGC is set. Go collects whenever the heap has
// doubled, which with a heap of a few MiB is every few hundred messages, and has no setting for a least size.
func Raise() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, size)
	}
}
