package operations

import (
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// inFakeTime runs a test whose clock moves only when all else waits. A goroutine that outlives it fails it.
func inFakeTime(t *testing.T, test func(t *testing.T, broker *brokerDouble)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newBrokerDouble()) })
}
