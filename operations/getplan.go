package operations

import (
	"github.com/jms-connector/jms-connector/schemas"
)

type getPlan struct {
	sourcePlan
	settings schemas.Get
}

func (c *Connector) planGet(request Request) (*getPlan, schemas.Problems) {
	p := &getPlan{}
	t, problems := c.resolve(request, &p.settings)
	s := &p.settings
	p.sourcePlan = planSource(t, s.Source, s.UseTransaction, &problems)
	p.lease = t.pooled(p.clientID)
	if s.Peek {
		p.checkPeek(&problems)
	}
	if branch := t.planBranch(s.Branch, p.clientID, s.UseTransaction, &problems); branch != nil {
		// To the host it is a transacted Get, whose commit puts the messages into the branch.
		p.lease, p.source.Transacted, s.UseTransaction = branch.join, true, true
	}
	if s.MaxMessages == 0 && (s.ReceiveMode == schemas.Limited || s.ReceiveMode == schemas.LimitedWithTimeout) {
		problems.Addf("max_messages", "is required when receive_mode is %s", s.ReceiveMode)
	}
	if p.source.Destination.IsTemporary() {
		problems.Addf("destination", "is a new temporary one, which only Listen can make")
	}
	if s.UseTransaction {
		t.checkTransactionSize("max_messages", s.MaxMessages, &problems)
		if s.MaxMessages > maxHeld {
			problems.Addf("max_messages", "is over %d, the most that a Get takes in one transaction", maxHeld)
		}
	}
	return p, problems
}
