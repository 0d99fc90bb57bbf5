package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/require"
	"github.com/xeipuuv/gojsonschema"

	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

var (
	envelopeSchema = mustCompile(profiles.EnvelopeSchema())
	errorSchema    = mustCompile(profiles.ErrorSchema())
)

// judgedSchema is one schema in two independent validators.
type judgedSchema struct {
	santhosh *jsonschema.Schema
	xeipuuv  *gojsonschema.Schema
}

func compile(source []byte) (s judgedSchema, err error) {
	if s.santhosh, err = jsonschema.CompileString("memory:///schema", string(source)); err != nil {
		return s, err
	}
	s.xeipuuv, err = gojsonschema.NewSchema(gojsonschema.NewBytesLoader(source))
	return s, err
}

func mustCompile(schema *schemas.JSONSchema) judgedSchema {
	source, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	compiled, err := compile(source)
	if err != nil {
		panic(err)
	}
	return compiled
}

func compileProfile(t *testing.T, profile *profiles.Profile) judgedSchema {
	t.Helper()
	compiled, err := compile(profile.Schema)
	require.NoError(t, err)
	return compiled
}

// require has both validators accept the document.
func (s judgedSchema) require(t *testing.T, document string) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	var instance any // The validator's own form of a document.
	require.NoError(t, decoder.Decode(&instance))
	require.NoError(t, s.santhosh.Validate(instance), "%.500s", document)
	verdict, err := s.xeipuuv.Validate(gojsonschema.NewStringLoader(document))
	require.NoError(t, err)
	require.Empty(t, verdict.Errors(), "%.500s", document)
}
