package schemas

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSettingFileSize is far above any password or schema, and stops a wrong path from filling memory.
const maxSettingFileSize = 16 << 20

// TextReader reads text as editors save it: a byte order mark is dropped, and UTF-16 behind one becomes UTF-8.
func TextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadTextFile reads a file that holds the value of a setting.
func ReadTextFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(TextReader(file), maxSettingFileSize+1))
	if err == nil && len(content) > maxSettingFileSize {
		return "", fmt.Errorf("%s is over %d bytes", path, maxSettingFileSize)
	}
	return string(content), err
}
