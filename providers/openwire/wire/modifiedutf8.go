package wire

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	fastutf8 "github.com/segmentio/asm/utf8"
)

// Java's "modified UTF-8" differs from UTF-8 in two ways: NUL is C0 80, and a
// character past U+FFFF is two three-byte surrogates.

// textEncoding is appendPlain or appendModified.
type textEncoding func(out []byte, text string) []byte

func appendPlain(out []byte, text string) []byte { return append(out, text...) }

// appendModified appends valid UTF-8 text in modified UTF-8.
func appendModified(out []byte, text string) []byte {
	if !needsModifying(text) {
		return append(out, text...)
	}
	plain := 0
	for i := 0; i < len(text); i++ {
		if b := text[i]; b != 0 && b < 0xF0 {
			continue
		}
		switch r, size := utf8.DecodeRuneInString(text[i:]); {
		case r == 0:
			out, plain = append(append(out, text[plain:i]...), 0xC0, 0x80), i+size
		case r > 0xFFFF:
			high, low := utf16.EncodeRune(r)
			out, plain = appendSurrogate(appendSurrogate(append(out, text[plain:i]...), high), low), i+size
		}
	}
	return append(out, text[plain:]...)
}

// needsModifying looks for NUL and the five lead bytes of four-byte characters,
// one at a time, since a search for one byte is vectorised.
func needsModifying(text string) bool {
	for _, b := range [...]byte{0, 0xF0, 0xF1, 0xF2, 0xF3, 0xF4} {
		if strings.IndexByte(text, b) >= 0 {
			return true
		}
	}
	return false
}

func appendSurrogate(out []byte, r rune) []byte {
	return append(out, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
}

// decodeModified turns modified UTF-8 into UTF-8. Plain UTF-8, which clients in
// other languages send, is returned as it is. What UTF-8 cannot say, such as
// half a surrogate pair, becomes U+FFFD and makes exact false.
func decodeModified(encoded []byte) (text []byte, exact bool) {
	if fastutf8.Valid(encoded) {
		return encoded, true
	}
	text, exact = make([]byte, 0, len(encoded)), true
	plain := 0
	for i := 0; i < len(encoded); {
		r, size := utf8.DecodeRune(encoded[i:])
		if r == utf8.RuneError && size == 1 {
			r, size = decodeModifiedRune(encoded[i:])
			text, plain, exact = utf8.AppendRune(append(text, encoded[plain:i]...), r), i+size, exact && r != utf8.RuneError
		}
		i += size
	}
	return append(text, encoded[plain:]...), exact
}

func decodeModifiedRune(encoded []byte) (r rune, size int) {
	if len(encoded) >= 2 && encoded[0] == 0xC0 && encoded[1] == 0x80 {
		return 0, 2
	}
	high := surrogateAt(encoded)
	if high == 0 {
		return utf8.RuneError, 1
	}
	if r := utf16.DecodeRune(high, surrogateAt(encoded[3:])); r != utf8.RuneError {
		return r, 6
	}
	return utf8.RuneError, 3
}

func surrogateAt(b []byte) rune {
	if len(b) < 3 || b[0] != 0xED || b[1]&0xE0 != 0xA0 || b[2]&0xC0 != 0x80 {
		return 0
	}
	return 0xD000 | rune(b[1]&0x3F)<<6 | rune(b[2]&0x3F)
}
