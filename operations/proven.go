package operations

import (
	"github.com/jms-connector/jms-connector/jms"
)

// When an execution's slot need not wait for the commit of its documents, so that one slot's executions can share a commit.
//
// A slot waits so that a message whose documents are refused can run again before the next. A destination that has accepted
// documents on this connection seldom refuses one. If it does, the listener does as after a broken link: it publishes
// nothing further, and all that is unsettled comes again in its order.

// maxProven bounds the destinations that the host is told of.
const maxProven = 1024

// proven holds the destinations, as the host wrote them, that have accepted documents on the present connection.
type proven struct {
	destinations map[string]bool
	// doubt counts down the executions that must wait after a break, whose cause may be among those that come again.
	doubt int
}

// mayGoAhead reports whether the messages behind a refusal can be taken back whole, and the listener go on.
func (p *listenPlan) mayGoAhead() bool {
	attempts := p.settings.ReconnectAttempts
	return p.settings.UseTransaction && !p.atMostOnce() && !p.lossy() && !p.holdsSessions() && (attempts == nil || *attempts > 0)
}

// prove tells the host of the destinations to which a settlement has just published.
func (l *listener) prove(s *settlement) {
	switch {
	case s.job.ahead || s.job.from != l.in || !l.plan.mayGoAhead():
		return
	case l.proven.doubt > 0:
		l.proven.doubt--
		return
	case l.proven.destinations == nil:
		l.proven.destinations = map[string]bool{}
	}
	for _, name := range s.provable {
		if !l.proven.destinations[name] && len(l.proven.destinations) < maxProven {
			l.proven.destinations[name], l.output.Proven = true, append(l.output.Proven, name)
		}
	}
}

// disprove goes with WithdrawnThrough, at which the host forgets too.
func (l *listener) disprove() {
	l.proven, l.output.Proven = proven{doubt: max(l.proven.doubt, len(l.active))}, nil
}

// haltAt gives the error that ends all settling if s, whose slot has gone ahead, was refused for no fault of its documents.
func haltAt(s *settlement) error {
	if refusal := s.refusal(); refusal != nil && s.ahead && !refusal.Kind.BlamesDocument() {
		return jms.Because(jms.ErrRolledBack, "a destination that had accepted documents refused one, so the unsettled messages go back", refusal)
	}
	return nil
}
