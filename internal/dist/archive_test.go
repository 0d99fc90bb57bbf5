package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var program = []entry{{path: "bin/tool", mode: 0o755, content: []byte("code")}}

func TestATarballKeepsTheModeAndHasNoOwner(t *testing.T) {
	archive, err := tarball("release", program)
	require.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(archive))
	require.NoError(t, err)
	header, err := tar.NewReader(unpacked).Next()
	require.NoError(t, err)
	assert.Equal(t, &tar.Header{Typeflag: tar.TypeReg, Name: "release/bin/tool", Mode: 0o755, Size: 4, ModTime: header.ModTime, Format: header.Format}, header)
}

func TestAZipHoldsOneFolder(t *testing.T) {
	archive, err := zipped("release", program)
	require.NoError(t, err)
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	content, err := fs.ReadFile(files, "release/bin/tool")
	require.NoError(t, err)
	assert.Equal(t, "code", string(content))
}
