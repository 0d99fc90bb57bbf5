//go:build cgo && (linux || darwin)

package solace_test

import (
	"testing"

	"github.com/jms-connector/jms-connector/providers/providertest"
	"github.com/jms-connector/jms-connector/providers/solace"
	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/smfdouble"
	"github.com/jms-connector/jms-connector/test/solacebed"
	"github.com/jms-connector/jms-connector/test/solacebed/testca"
)

func conform(t *testing.T, connection schemas.Connection, realBroker bool) {
	t.Helper()
	providertest.Run(t, providertest.Harness{
		Provider: solace.Provider(), Connection: connection,
		Limits: providertest.Limits{
			NoNUL: true, NoObjects: true, EmptyIsPlain: true, CountsAllFetched: true, CommasInNames: true,
			BlindCommits: true, OwnerlessTopics: true, ReplacesClients: realBroker,
		},
	})
}

func TestConformance(t *testing.T) { conform(t, solacebed.Connection(t), solacebed.IsReal()) }

func TestConformanceOverTLS(t *testing.T) {
	authority := testca.New(t)
	double := smfdouble.Start(t, smfdouble.Options{TLS: authority.ServerConfig(brokerSubject)})
	connection := solacebed.To(double, set("trust_store", testca.File(t, authority.CertificatesPEM())))
	connection.URL = "solace+ssl://" + double.Addr()
	conform(t, connection, false)
}
