// Package solacebed gives tests a Solace to talk to: the test double or, with SOLACE_URL set, a real broker.
package solacebed

import (
	"cmp"
	"os"
	"testing"

	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/smfdouble"
)

// IsReal reports whether Connection leads to a real broker.
func IsReal() bool { return os.Getenv("SOLACE_URL") != "" }

// Connection leads to a Solace on which the client may create endpoints. A double lasts as long as the test.
func Connection(t testing.TB) schemas.Connection {
	t.Helper()
	if !IsReal() {
		return To(smfdouble.Start(t, smfdouble.Options{}))
	}
	return schemas.Connection{
		URL: os.Getenv("SOLACE_URL"), Username: cmp.Or(os.Getenv("SOLACE_USERNAME"), "default"), Password: os.Getenv("SOLACE_PASSWORD"),
		Provider: schemas.Values{{ID: "message_vpn", Text: os.Getenv("SOLACE_VPN")}, {ID: "dynamic_durables", Text: "true"}},
	}
}

// To leads to a double, with more of the provider's settings.
func To(double *smfdouble.Server, more ...schemas.Value) schemas.Connection {
	return schemas.Connection{
		URL: "solace://" + double.Addr(), Username: "default",
		Provider: append(schemas.Values{{ID: "dynamic_durables", Text: "true"}}, more...),
	}
}
