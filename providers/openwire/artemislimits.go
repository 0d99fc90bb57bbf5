package openwire

import (
	"context"
	"slices"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// checkSource refuses what Artemis would let a consumer open, and should not.
func (l *link) checkSource(d jms.Destination) error {
	switch {
	case !l.artemis.Load():
		return nil
	case d.IsTemporary() && !strings.HasPrefix(d.Name, l.id.Value+":"):
		return jms.Errorf(jms.ErrRejected, "only the connection that made %v may consume from it", d)
	}
	return checkArtemisName(d)
}

// vettedSet holds the destinations that admit has checked within one call of a producer.
type vettedSet map[jms.Destination]bool

// admit refuses what Artemis would take, and then alter, misplace or drop.
//
// Artemis looks for a queue only at a session's first send to it. Once the queue has been deleted, by an operator or for
// being idle, it confirms and drops what follows. Nor does it answer a transacted send to a queue that it cannot create.
// Opening a producer for the destination has it made again, or else is refused.
func (s *sender) admit(ctx context.Context, m *jms.Message, vetted vettedSet) error {
	d := m.Destination
	switch {
	case !s.link.artemis.Load():
		return nil
	case slices.ContainsFunc(m.Properties, isNested) || slices.ContainsFunc(m.Entries, isNested):
		return jms.Errorf(jms.ErrUnsupported, "Artemis cannot carry a map or a list as a value in a message")
	case vetted[d]:
		return nil
	}
	if err := checkArtemisName(d); err != nil || d.IsTemporary() {
		return err
	}
	id := s.id
	id.Value = s.link.sequence.Add(1)
	err := s.link.request(ctx, &wire.ProducerInfo{ID: id, Destination: toWireDestination(d)})
	if vetted[d] = err == nil; err != nil {
		return err
	}
	return s.link.post(&wire.RemoveInfo{ID: &id})
}

func isNested(e jms.Entry) bool {
	return e.Value.Type() == jms.TypeMap || e.Value.Type() == jms.TypeList
}

// checkArtemisName refuses the characters that Artemis escapes in a consumer's destination but not in a message's, so
// that the two never meet. A queue that a send makes with "#" in its name also takes other queues' messages.
func checkArtemisName(d jms.Destination) error {
	if strings.ContainsAny(d.Name, `#\`) {
		return jms.Errorf(jms.ErrInvalidConfig, `over OpenWire, Artemis cannot have "#" or "\" in a name such as %q; its wildcard for several levels is ">"`, d.Name)
	}
	return nil
}
