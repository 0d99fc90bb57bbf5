package main

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoticesAreFoundAtAnyDepthAndCodeIsNot(t *testing.T) {
	text, err := notices([]module{{name: "m v1", files: fstest.MapFS{
		"LICENSE-APACHE": {Data: []byte("first")}, "lib/licenses.txt": {Data: []byte("second")},
		"license.go": {Data: []byte("unwanted")}, "testdata/LICENSE": {Data: []byte("unwanted")},
	}}})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)m v1: LICENSE-APACHE\n.*first.*m v1: lib/licenses.txt\n.*second`, string(text))
	assert.NotContains(t, string(text), "unwanted")
}

func TestAModuleWithNoLicenceFailsTheRelease(t *testing.T) {
	_, err := notices([]module{{name: "m v1", files: fstest.MapFS{"README.md": {}}}})
	assert.ErrorContains(t, err, "m v1 has no licence")
}
