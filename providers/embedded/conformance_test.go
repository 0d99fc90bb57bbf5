package embedded

import (
	"testing"

	"github.com/jms-connector/jms-connector/providers/providertest"
	"github.com/jms-connector/jms-connector/schemas"
)

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Harness{Provider: Provider(), Connection: schemas.Connection{URL: "embedded:" + newPath(t)}})
}
