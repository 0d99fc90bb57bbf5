package faults

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jms-connector/jms-connector/test/faults/ledger"
)

// row is what one scenario came to on one broker.
type row struct {
	broker, scenario string
	promise          ledger.Promise
	tally            ledger.Tally
	drifts           []drift
}

var columns = slices.Concat(processFaults, networkFaults)

// harms gives what each fault of one kind did.
func (r row) harms(fault ledger.Fault) []ledger.Harm {
	return slices.DeleteFunc(slices.Clone(r.tally.Harms), func(h ledger.Harm) bool { return h.Fault != fault })
}

// cell is "duplicates / lost", each as the total and, in brackets, the worst of one fault.
func cell(harms []ledger.Harm) string {
	if len(harms) == 0 {
		return "–"
	}
	figure := func(of func(ledger.Harm) int) string {
		total, worst := 0, 0
		for _, harm := range harms {
			total, worst = total+of(harm), max(worst, of(harm))
		}
		if total == 0 {
			return "0"
		}
		return fmt.Sprintf("%d (%d)", total, worst)
	}
	return figure(func(h ledger.Harm) int { return h.Duplicates }) + " / " + figure(func(h ledger.Harm) int { return h.Lost })
}

type report []row

// totals counts a kill of a broker once, though it strikes all of that broker's scenarios.
func (r report) totals() (confirmed, unknown, faults, lost int) {
	brokerKills := map[string]int{}
	for _, row := range r {
		confirmed, unknown = confirmed+row.tally.Confirmed, unknown+row.tally.Unknown
		brokerKills[row.broker] = len(row.harms(killBroker))
		for _, harm := range row.tally.Harms {
			if harm.Fault != killBroker && harm.Fault != inspection {
				faults++
			}
			if !row.promise.AtMostOnce {
				lost += harm.Lost
			}
		}
	}
	for _, kills := range brokerKills {
		faults += kills
	}
	return confirmed, unknown, faults, lost
}

// String is Markdown, for docs/guarantees.md.
func (r report) String() string {
	var text strings.Builder
	confirmed, unknown, faults, lost := r.totals()
	fmt.Fprintf(&text, "Seed %d: %d confirmed messages, %d sends of unknown outcome and %d faults. Lost, other than at most once: %d.\n",
		*seed, confirmed, unknown, faults, lost)
	var drifts []drift
	for _, row := range r {
		for _, d := range row.drifts {
			d.name = row.broker + ", " + d.name
			drifts = append(drifts, d)
		}
	}
	if drifts != nil {
		worst := slices.MaxFunc(drifts, func(a, b drift) int { return cmp.Compare(a.late-a.early, b.late-b.early) })
		fmt.Fprintf(&text, "Of %d long-lived processes, memory grew most in %v.\n", len(drifts), worst)
	}
	text.WriteString("\n| Broker | Scenario | Messages |")
	for _, fault := range columns {
		fmt.Fprintf(&text, " %s |", fault)
	}
	text.WriteString("\n|" + strings.Repeat("---|", 3+len(columns)) + "\n")
	for _, row := range r {
		fmt.Fprintf(&text, "| %s | %s | %d |", row.broker, row.scenario, row.tally.Confirmed)
		for _, fault := range columns {
			fmt.Fprintf(&text, " %s |", cell(row.harms(fault)))
		}
		text.WriteString("\n")
	}
	return text.String()
}
