package ledger

import "slices"

// Harm is what one fault did.
type Harm struct {
	Fault            Fault
	Duplicates, Lost int
}

// Tally is a history in figures.
type Tally struct {
	// Confirmed, Refused and Unknown count sends.
	Confirmed, Refused, Unknown int
	// Harms has one entry for each fault, in order.
	Harms []Harm
}

// Count charges a duplicate to the last fault before it, and a loss to the first fault that was recovered
// from after the message was offered. What has no such fault goes to the nearest, so that nothing is left out.
func Count(h History, promise Promise) (tally Tally) {
	strikes := h.positions(Struck)
	for _, at := range strikes {
		tally.Harms = append(tally.Harms, Harm{Fault: h[at].Fault})
	}
	if len(strikes) == 0 {
		tally.Harms = []Harm{{}}
	}
	messages, _ := h.index()
	for _, m := range messages {
		switch {
		case m.confirmed:
			tally.Confirmed++
		case m.refused:
			tally.Refused++
		default:
			tally.Unknown++
		}
		if m.lost() {
			tally.Harms[min(m.round, len(tally.Harms)-1)].Lost++
		}
		duplicates := m.sightings[min(1, len(m.sightings)):]
		if promise.Relayed {
			duplicates = h.extraCopies(m)
		}
		for _, at := range duplicates {
			later, _ := slices.BinarySearch(strikes, at)
			tally.Harms[max(later-1, 0)].Duplicates++
		}
	}
	return tally
}
