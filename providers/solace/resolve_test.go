package solace_test

import (
	"slices"

	"github.com/jms-connector/jms-connector/providers/solace"
	"github.com/jms-connector/jms-connector/schemas"
)

func set(id, text string) schemas.Value { return schemas.Value{ID: id, Text: text} }

func resolve(base schemas.Values, overrides ...schemas.Value) (schemas.Broker, schemas.Problems) {
	return schemas.Resolve([]schemas.Provider{solace.Provider()}, slices.Concat(base, overrides))
}
