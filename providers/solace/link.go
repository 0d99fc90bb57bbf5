//go:build cgo && (linux || darwin)

package solace

import "context"

// link is one stretch of a connection between breaks. Each of its contexts ends at the event that it is named after.
type link struct {
	established, broken         context.Context
	markEstablished, markBroken context.CancelFunc
}

func newLink() *link {
	l := &link{}
	l.established, l.markEstablished = context.WithCancel(context.Background())
	l.broken, l.markBroken = context.WithCancel(context.Background())
	return l
}

func (l *link) wasEstablished() bool { return l.established.Err() != nil }

func (l *link) isBroken() bool { return l.broken.Err() != nil }
