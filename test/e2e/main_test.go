// Package e2e tests the built host-sim and plugin as a user runs them, on the embedded broker,
// a real ActiveMQ, and Solace as package solacebed gives it.
package e2e

import (
	"os"
	"testing"

	"github.com/jms-connector/jms-connector/test/testbed"
)

func TestMain(m *testing.M) {
	testbed.PreferSpeed()
	status := testbed.Main(m)
	closeSharedPlugin()
	os.Exit(status)
}
