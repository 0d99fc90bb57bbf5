package testbed

import (
	"crypto/rand"
	"regexp"
	"strings"
	"testing"
)

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// Name gives a new destination name at each call, with a hint of the test's own.
// It is a letter and then at most 23 lower-case letters, digits and underscores,
// which every broker takes, and takes literally.
func Name(t testing.TB) string {
	const hintLength, randomLength = 11, 10
	hint := unsafeInName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "_")
	return "t_" + hint[:min(len(hint), hintLength)] + "_" + strings.ToLower(rand.Text()[:randomLength])
}
