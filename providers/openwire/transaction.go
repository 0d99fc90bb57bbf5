package openwire

import (
	"context"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// step makes the command for one step of a local or an XA transaction.
func (l *link) step(transaction wire.Object, action wire.TransactionAction) *wire.TransactionInfo {
	return &wire.TransactionInfo{Connection: l.id, ID: transaction, Action: action}
}

// begin appends the frame that opens a new transaction.
func (l *link) begin(frames []byte) ([]byte, wire.TransactionID) {
	id := wire.TransactionID{Value: l.sequence.Add(1), Connection: l.id}
	frames, _ = wire.AppendFrame(frames, l.step(&id, wire.Begin)) // Its only string is our short id.
	return frames, id
}

// commit writes frames, asks for the commit and waits for the answer, whatever becomes of ctx.
// A refusal proves a rollback in one case only: the broker also says "rolled back"
// of a commit that failed after its messages were stored.
func (l *link) commit(ctx context.Context, frames []byte, id wire.TransactionID) error {
	ctx = context.WithoutCancel(ctx)
	err := l.requestAfter(ctx, frames, l.step(&id, wire.Commit))
	if err == nil {
		return nil
	}
	if strings.Contains(err.Error(), "Transaction marked rollback only") {
		// The broker keeps such a transaction open until it is told to roll back.
		_ = l.request(ctx, l.step(&id, wire.Rollback))
		if fault := l.fault.Load(); fault != nil {
			err = fault
		}
		return jms.Because(jms.ErrRolledBack, "the broker rolled the transaction back", err)
	}
	return jms.Unconfirmed("the commit", err)
}
