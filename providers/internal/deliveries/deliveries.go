// Package deliveries checks the tags that a consumer is asked to settle.
package deliveries

import (
	"slices"

	"github.com/jms-connector/jms-connector/jms"
)

// LookUp gives what a consumer keeps for each of the tags, in their order of arrival.
// It fails with ErrRejected for a tag that is not out, or is named twice.
func LookUp[Handle any](out map[jms.Tag]Handle, tags []jms.Tag) ([]Handle, error) {
	tags = slices.Clone(tags)
	slices.Sort(tags)
	handles := make([]Handle, len(tags))
	for i, tag := range tags {
		var found bool
		if handles[i], found = out[tag]; !found || i > 0 && tag == tags[i-1] {
			return nil, jms.Errorf(jms.ErrRejected, "delivery %d is not out with this consumer", tag)
		}
	}
	return handles, nil
}
