package selector

import "unicode/utf8"

// pattern is a LIKE pattern with its escapes resolved: characters and wildcards.
type pattern []rune

// No character is negative.
const (
	anyCharacter rune = -1 - iota
	anySequence
	noEscape
)

// compilePattern lets escape act only before a wildcard or itself. Elsewhere, where
// the specification is silent, it is read as if there were no ESCAPE.
func compilePattern(text string, escape rune) pattern {
	characters := []rune(text)
	compiled := make(pattern, 0, len(characters))
	escapable := func(i int) bool {
		return i < len(characters) && (characters[i] == '_' || characters[i] == '%' || characters[i] == escape)
	}
	for i := 0; i < len(characters); i++ {
		element := characters[i]
		switch {
		case element == escape && escapable(i+1):
			i++
			element = characters[i]
		case element == '_':
			element = anyCharacter
		case element == '%':
			element = anySequence
		}
		compiled = append(compiled, element)
	}
	return compiled
}

// matches takes at most len(p) × len(text) steps. After a mismatch only the latest
// % needs to take more text: whatever an earlier one could take, so can it.
func (p pattern) matches(text string) bool {
	element, offset := 0, 0
	retryElement, retryOffset := -1, 0
	for offset < len(text) {
		character, size := utf8.DecodeRuneInString(text[offset:])
		switch {
		case element < len(p) && p[element] == anySequence:
			element++
			if element == len(p) {
				return true
			}
			retryElement, retryOffset = element, offset
		case element < len(p) && (p[element] == anyCharacter || p[element] == character):
			element++
			offset += size
		case retryElement >= 0:
			_, skipped := utf8.DecodeRuneInString(text[retryOffset:])
			retryOffset += skipped
			element, offset = retryElement, retryOffset
		default:
			return false
		}
	}
	for element < len(p) && p[element] == anySequence {
		element++
	}
	return element == len(p)
}
