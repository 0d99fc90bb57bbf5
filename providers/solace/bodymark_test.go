//go:build cgo && (linux || darwin)

package solace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// markedFrame has a light parameter, a content summary, an attachment of one byte, and metadata that marks it as a map.
const markedFrame = "\x03\x0d\x00\x01\x00\x00\x00\x16\x00\x00\x00\x22" + "\x23abc" + "\x16\x06\x22\x01\x42\x0b" +
	"x" + "\x01\x00\x00\x00\x06\x2c\x06\x18\x04\x0a\x00"

func TestOnlyAWholeFrameHasAMark(t *testing.T) {
	assert.Equal(t, mapMark, markOf([]byte(markedFrame)))
	for size := range len(markedFrame) {
		assert.Equal(t, unmarked, markOf([]byte(markedFrame[:size])), "cut to %d bytes", size)
	}
}

func FuzzMarkOf(f *testing.F) {
	f.Add([]byte(markedFrame))
	f.Fuzz(func(t *testing.T, frame []byte) {
		if mark := markOf(frame); mark != unmarked {
			require.Contains(t, frame, byte(mark))
		}
	})
}
