package embedded

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/jms-connector/jms-connector/jms"
)

// While a message of a group is out with one consumer, the group is closed to the others. Nothing
// records an owner: the slots that are out say it all, so a group is free once they are settled or handed back.

// groupKeyOf gives 0 for a message in no group. Two groups whose keys collide are kept in order as one, which is harmless.
func groupKeyOf(m *jms.Message) int64 {
	name, _ := jms.Lookup(m.Properties, jms.GroupProperty)
	if name.Type() != jms.TypeString || name.Text() == "" || m.Destination.IsTopic() {
		return 0
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name.Text())) // It cannot fail.
	return cmp.Or(int64(hash.Sum64()), 1)
}

// detour stands for the messages of one group and priority that a finder passed while the group was closed to it.
// A finder leaves none that is open behind, so it has no more of them, in a priority, than others have groups out.
type detour struct {
	group int64
	// from is an id below which none of them is left.
	from int64
}

// detours are sorted by from.
type detours []detour

func (d detours) with(added detour) detours {
	at, _ := slices.BinarySearchFunc(d, added, func(a, b detour) int { return cmp.Compare(a.from, b.from) })
	return slices.Insert(d, at, added)
}

// heldByAnother is true, in a statement whose first parameters are a seat, if the group of
// the row named "wanted" is out with another consumer. At most one has any of it, so the first slot tells.
const heldByAnother = `?2 <> coalesce((SELECT holder FROM slots INDEXED BY grouped_slots
	WHERE mailbox = ?1 AND group_key = wanted.group_key AND group_key <> 0 AND holder > 0 LIMIT 1), ?2)`

// closedGroups gives those of the groups that are closed to the seat.
func closedGroups(tx *session, to seat, groups []int64) (map[int64]bool, error) {
	keys, err := tx.ids("SELECT group_key FROM (SELECT value AS group_key FROM json_each(?3)) AS wanted WHERE "+heldByAnother,
		to.mailbox, to.consumer, idList(groups))
	closed := make(map[int64]bool, len(keys))
	for _, key := range keys {
		closed[key] = true
	}
	return closed, err
}

// split parts the detours whose groups are open to the seat from those that are still closed.
func (d detours) split(tx *session, to seat) (open, closed detours, err error) {
	if len(d) == 0 {
		return nil, nil, nil
	}
	groups := make([]int64, len(d))
	for i, way := range d {
		groups[i] = way.group
	}
	isClosed, err := closedGroups(tx, to, groups)
	for _, way := range d {
		if isClosed[way.group] {
			closed = append(closed, way)
		} else {
			open = append(open, way)
		}
	}
	return open, closed, err
}

// follow examines the messages of open detours in the order of their ids, up to the id last,
// until the scan is done. It returns the detours that have messages left.
func (d detours) follow(s *scan, last int64) (detours, error) {
	for len(d) > 0 && !s.done() {
		way := d[0]
		row, found, err := s.firstOfGroup(way.group, way.from, last)
		switch {
		case err != nil:
			return nil, err
		case !found:
			d = d[1:]
			continue
		case len(d) > 1 && d[1].from < row.message:
			way.from = row.message // Another's turn may come first.
		case !s.wants(row):
			way.from = row.message + 1
		default:
			way.from = row.message
			// The last pick stays within its detour, as a finder that is only looking does not claim it.
			if s.add(row) && !s.full {
				way.from++
			}
		}
		d = d[1:].with(way)
	}
	return d, nil
}
