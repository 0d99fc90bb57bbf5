//go:build !cgo || !(linux || darwin)

package solace_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
)

func TestABuildWithoutTheLibrarySaysWhatIsMissing(t *testing.T) {
	_, problems := resolve(nil, set("url", "solace://127.0.0.1"), set("username", "default"))
	require.ErrorIs(t, problems.Err(), jms.ErrUnsupported)
	require.ErrorContains(t, problems.Err(), "CGO_ENABLED=1")
}
