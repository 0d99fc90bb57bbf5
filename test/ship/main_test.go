//go:build unix

// Package ship tests what the docs tell a newcomer: their commands, their links and the steps of the protocol page.
package ship

import (
	"os"
	"testing"

	"github.com/jms-connector/jms-connector/test/testbed"
)

func TestMain(m *testing.M) {
	// A binary with the race detector would otherwise sleep for a second as it exits.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	os.Exit(testbed.Main(m))
}
