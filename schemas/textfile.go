package schemas

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSettingFileSize is far above any password, schema or key store, and stops a wrong path from filling memory.
const maxSettingFileSize = 16 << 20

// TextReader reads text as editors save it: a byte order mark is dropped, and UTF-16 behind one becomes UTF-8.
func TextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadFile reads a file that a setting names.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSettingFileSize+1))
	if err == nil && len(content) > maxSettingFileSize {
		return nil, fmt.Errorf("%s is over %d bytes", path, maxSettingFileSize)
	}
	return content, err
}

// ReadTextFile reads a file that holds the value of a setting.
func ReadTextFile(path string) (string, error) {
	content, err := ReadFile(path)
	if err == nil {
		content, err = io.ReadAll(TextReader(bytes.NewReader(content)))
	}
	return string(content), err
}
