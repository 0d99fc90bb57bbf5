// Package schemacheck judges JSON Schemas, and documents by them, with two independent validators.
package schemacheck

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"github.com/xeipuuv/gojsonschema"
)

// Schema is one schema, compiled by both validators.
type Schema struct {
	first  *jsonschema.Schema
	second *gojsonschema.Schema
}

// Compile fails the test unless both validators take source for a valid draft-07 schema.
func Compile(t testing.TB, source []byte) *Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.AssertContent()
	require.NoError(t, compiler.AddResource("memory:///schema", parse(t, source)))
	first, err := compiler.Compile("memory:///schema")
	require.NoError(t, err)

	loader := gojsonschema.NewSchemaLoader()
	loader.Draft, loader.Validate = gojsonschema.Draft7, true
	second, err := loader.Compile(gojsonschema.NewBytesLoader(source))
	require.NoError(t, err)
	return &Schema{first: first, second: second}
}

// Fits reports whether a JSON document fits, and fails the test if the validators disagree.
func (s *Schema) Fits(t testing.TB, document []byte) bool {
	t.Helper()
	firstErr := s.first.Validate(parse(t, document))

	result, err := s.second.Validate(gojsonschema.NewBytesLoader(document))
	require.NoError(t, err)
	require.Equal(t, firstErr == nil, result.Valid(), "the validators disagree on %s: %v; %v", document, firstErr, result.Errors())
	return result.Valid()
}

func parse(t testing.TB, source []byte) any {
	t.Helper()
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	require.NoError(t, err)
	return parsed
}
