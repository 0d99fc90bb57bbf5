// Package signals has the two uses of a channel that must never block.
package signals

// Wake leaves one token in a channel of capacity 1.
func Wake(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

// IsClosed is for a channel on which nothing is sent.
func IsClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
