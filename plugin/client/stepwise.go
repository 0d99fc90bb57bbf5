package client

import (
	"errors"
	"io"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/plugin/internal/convert"
	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
	"github.com/jms-connector/jms-connector/profiles"
)

// AckFirst is Ack for only the first count of all the items that Next has returned, for a
// host that is still at work on the others.
func (g *Getter) AckFirst(count int64) {
	if count = min(count, g.seen); !g.transacted && !g.finished && g.held < count {
		g.held = count
		_ = g.stream.Send(&protocol.GetRequest{Held: g.held}) // Next or Close reports a broken stream.
	}
}

// Succeed ends the execution as a success, in any acknowledge mode, and tells the handler what came of it:
// it returns the error of a published document or a reply that was refused, after which the execution has failed.
// It waits for the broker only where returning nil from the handler, or Ack or Commit, would.
func (e *Execution) Succeed() error {
	switch {
	case e.NeedsAck():
		return e.settle(e.Transacted())
	case e.decided:
		return errDecided
	case len(e.documents) == 0 && e.reply == nil:
		return nil
	}
	e.decided, e.acknowledged = true, true
	if e.verdict = e.listener.report(e.success()); e.verdict == nil {
		return jms.Errorf(jms.ErrOutcomeUnknown, "the outcome is unknown, as the listener ended before confirming it")
	}
	if err := convert.ErrorFromProto(e.verdict.GetError()); err != nil {
		return err
	}
	return nil
}

// ReadDocument is Sender.ReadDocument for a host that knows the size guard.
func ReadDocument(r io.Reader, maxSize int) profiles.Document { return readDocument(r, maxSize) }

// IsFatal reports whether err is marked by Fatal.
func IsFatal(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	return fatal
}
