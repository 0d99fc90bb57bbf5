package operations

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

// connectionKey is equal for equal settings, and holds no secret.
type connectionKey [sha256.Size]byte

func keyOf(connection schemas.Values, clientID string) connectionKey {
	var settings []string
	for _, value := range connection {
		if text := connection.Get(value.ID); text != "" && value.ID != "client_id" {
			settings = append(settings, value.ID+"="+text)
		}
	}
	slices.Sort(settings)
	return sha256.Sum256(fmt.Appendf(nil, "%q %q", clientID, slices.Compact(settings)))
}

// sharing lends one connection to all the listeners with the same settings. The zero value is ready to use.
type sharing struct {
	mu   sync.Mutex
	lent map[connectionKey]*loan
}

type loan struct {
	// connection and err are set before dialled is closed.
	dialled    chan struct{}
	connection jms.Connection
	err        error
	borrowers  int
	cancel     context.CancelFunc
}

func (l *loan) failed() bool {
	select {
	case <-l.dialled:
		return l.err != nil || l.connection.Err() != nil
	default:
		return false
	}
}

// borrow never lends a connection that has failed. Closing what it returns closes the connection once nobody else has it.
func (s *sharing) borrow(ctx context.Context, key connectionKey, dial func(context.Context) (jms.Connection, error)) (jms.Connection, error) {
	s.mu.Lock()
	l := s.lent[key]
	if l == nil || l.failed() {
		// The dial is for every borrower, so it ends only when the last has gone.
		lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
		l = &loan{dialled: make(chan struct{}), cancel: cancel}
		go func() {
			defer close(l.dialled)
			l.connection, l.err = dial(lasting)
		}()
		if s.lent == nil {
			s.lent = map[connectionKey]*loan{}
		}
		s.lent[key] = l
	}
	l.borrowers++
	s.mu.Unlock()

	giveBack := sync.OnceValue(func() error { return s.giveBack(context.WithoutCancel(ctx), key, l) })
	var err error
	select {
	case <-l.dialled:
		if err = l.err; err == nil {
			return borrowed{Connection: l.connection, giveBack: giveBack}, nil
		}
	case <-ctx.Done():
		err = ctx.Err()
	}
	_ = giveBack() // The first failure is the one to report.
	return nil, err
}

func (s *sharing) giveBack(ctx context.Context, key connectionKey, l *loan) error {
	s.mu.Lock()
	l.borrowers--
	last := l.borrowers == 0
	if last && s.lent[key] == l {
		delete(s.lent, key)
	}
	s.mu.Unlock()
	if !last {
		return nil
	}
	l.cancel()
	if <-l.dialled; l.err != nil {
		return nil
	}
	return l.connection.Close(ctx)
}

type borrowed struct {
	jms.Connection
	giveBack func() error
}

func (b borrowed) Close(context.Context) error { return b.giveBack() }
