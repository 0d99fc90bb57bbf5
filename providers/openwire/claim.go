package openwire

import (
	"context"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

const (
	// turnFormat marks the XA transactions that takeTurn begins. It spells "JMSC".
	turnFormat = 0x4A4D5343
	// maxTurn is how long a login may keep others waiting before it is taken for dead.
	maxTurn = 3 * time.Second
	// turnRetry is the first pause before asking for a turn again. It doubles, as Artemis logs each refusal.
	turnRetry = 20 * time.Millisecond
)

// logInAlone is logIn, with the client id kept exclusive on Artemis too.
//
// Artemis checks that an id is free and takes it in two steps, so two logins at the same
// moment may both get it. Logins with one id therefore take turns, on a second link.
func (l *link) logInAlone(ctx context.Context) error {
	if l.options.clientID == "" || !l.options.mayBeArtemis {
		return l.logIn(ctx)
	}
	options := l.options
	options.clientID = ""
	guard, err := dialLink(ctx, options)
	if err != nil {
		return err
	}
	// A turn outlives its link, so it is ended even when the caller has given up.
	lasting := context.WithoutCancel(ctx)
	defer func() { _ = guard.close(lasting) }()
	if guard.artemis.Load() {
		turn := turnOf(l.options.clientID)
		if err := guard.takeTurn(ctx, turn); err != nil {
			return err
		}
		defer guard.endTurn(lasting, turn)
	}
	return l.logIn(ctx)
}

func turnOf(clientID string) *wire.XID {
	name := sha256.Sum256([]byte(clientID))
	return &wire.XID{Format: turnFormat, Global: name[:], Branch: []byte("login")}
}

// takeTurn begins an empty XA transaction: only one with an id can be open, and it needs no permission.
func (l *link) takeTurn(ctx context.Context, turn *wire.XID) error {
	patience := min(maxTurn, l.options.connectTimeout/2)
	for waited := time.Duration(0); ; {
		err := l.request(context.WithoutCancel(ctx), l.step(turn, wire.Begin))
		if err == nil || !strings.Contains(err.Error(), "there is already a xid") {
			return err
		}
		if waited >= patience {
			l.endTurn(ctx, turn)
			waited = 0
			continue
		}
		pause := min(waited+turnRetry, patience-waited)
		select {
		case <-time.After(pause):
			waited += pause
		case <-ctx.Done():
			return err
		}
	}
}

func (l *link) endTurn(ctx context.Context, turn *wire.XID) {
	_ = l.request(ctx, l.step(turn, wire.Rollback)) // The next login ends a turn that is left over.
}
