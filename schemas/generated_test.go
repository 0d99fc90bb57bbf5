package schemas_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/test/schemacheck"
)

func TestBothValidatorsAcceptEveryGeneratedSchema(t *testing.T) {
	paths, err := filepath.Glob("*/*.schema.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(path, func(t *testing.T) { assert.False(t, load(t, path).Fits(t, []byte("1"))) })
	}
}

func TestSettingsSchemasJudgeAsDecodeDoes(t *testing.T) {
	listen := load(t, "settings/listen.schema.json")
	assert.True(t, listen.Fits(t, []byte(`{"destination":"q","redelivery_delay":0,"delivery_policy":"at_least_once","payload_schema":{}}`)))
	for _, faulty := range []string{
		`{}`, `{"destination":""}`, `{"destination":"q","max_concurrent_executions":0}`,
		`{"destination":"q","delivery_policy":"exactly_once"}`, `{"destination":"q","colour":"red"}`,
	} {
		assert.False(t, listen.Fits(t, []byte(faulty)), faulty)
	}
}

func load(t *testing.T, path string) *schemacheck.Schema {
	t.Helper()
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	return schemacheck.Compile(t, source)
}
