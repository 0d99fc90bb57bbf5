package client

import (
	"slices"

	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
)

// maxAheadBytes bounds the documents that await their commit while their slots have gone on.
const maxAheadBytes = 4 << 20

// lookahead decides which slots go on without waiting for the commit of their documents. The listener's lock guards it.
type lookahead struct {
	// proven is what the plugin has named since it last withdrew deliveries.
	proven map[string]bool
	bytes  int
}

func (a *lookahead) hear(response *protocol.ListenResponse) {
	if response.GetWithdrawnThrough() > 0 || a.proven == nil {
		a.proven = map[string]bool{}
	}
	for _, destination := range response.GetProven() {
		a.proven[destination] = true
	}
}

// admit counts in an execution's documents, which take size bytes, if its slot may go on.
func (a *lookahead) admit(documents []*protocol.Document, size int) bool {
	unproven := func(d *protocol.Document) bool { return !a.proven[d.GetDestination()] }
	if a.bytes+size > maxAheadBytes || slices.ContainsFunc(documents, unproven) {
		return false
	}
	a.bytes += size
	return true
}
