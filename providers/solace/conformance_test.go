//go:build cgo && (linux || darwin)

package solace_test

import (
	"testing"

	"github.com/jms-connector/jms-connector/providers/providertest"
	"github.com/jms-connector/jms-connector/providers/solace"
	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/solacebed"
)

func conform(t *testing.T, connection schemas.Connection) {
	t.Helper()
	providertest.Run(t, providertest.Harness{
		Provider: solace.Provider(), Connection: connection,
		Limits: providertest.Limits{
			NoNUL: true, NoObjects: true, EmptyIsPlain: true, CountsAllFetched: true, CommasInNames: true,
			BlindCommits: true, OwnerlessTopics: true, ReplacesClients: solacebed.IsReal(),
		},
	})
}

func TestConformance(t *testing.T) { conform(t, solacebed.Connection(t)) }
