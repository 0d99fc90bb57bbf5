package selector

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
)

// Java's numeric literals, in which underscores may separate digits.
const (
	digits       = `(?:\d(?:[\d_]*\d)?)`
	hexDigits    = `(?:[\da-f](?:[\da-f_]*[\da-f])?)`
	binaryDigits = `(?:[01](?:[01_]*[01])?)`
	exponent     = `(?:e[+-]?` + digits + `)`
)

var (
	exactSyntax       = regexp.MustCompile(`(?i)^(?:0x` + hexDigits + `|0b` + binaryDigits + `|` + digits + `)l?`)
	approximateSyntax = regexp.MustCompile(`(?i)^(?:` +
		`(?:` + digits + `\.` + digits + `?|\.` + digits + `)` + exponent + `?[fd]?` +
		`|` + digits + `(?:` + exponent + `[fd]?|[fd])` +
		`|0x(?:` + hexDigits + `?\.` + hexDigits + `|` + hexDigits + `\.?)p[+-]?` + digits + `[fd]?)`)
)

// numberValue converts a numeric token. It takes the sign too, since the most
// negative int and long have no positive twin. An error completes a sentence about the token.
func numberValue(number token, negative bool) (jms.Value, error) {
	text := strings.ToLower(strings.ReplaceAll(number.text, "_", ""))
	if number.kind == tokenExact {
		return exactValue(text, negative)
	}
	value, err := approximateValue(text)
	if negative {
		value = applySign(true, value)
	}
	return value, err
}

// exactValue gives an int if the number fits one and has no L, and else a long.
func exactValue(text string, negative bool) (jms.Value, error) {
	text, long := strings.CutSuffix(text, "l")
	magnitude, err := strconv.ParseUint(text, 0, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return null, errors.New("is octal because of its leading zero, so it cannot have an 8 or a 9; drop the zero")
	}
	// As in Java, hexadecimal, octal and binary may spell out all 64 bits.
	limit := uint64(math.MaxUint64)
	if text[0] != '0' {
		limit = math.MaxInt64
		if negative {
			limit++
		}
	}
	if err != nil || magnitude > limit {
		return null, errors.New("is out of the range of a long")
	}
	value := int64(magnitude)
	if negative {
		value = -value
	}
	if long || magnitude > math.MaxInt64 || value != int64(int32(value)) {
		return jms.Long(value), nil
	}
	return jms.Int(int32(value)), nil
}

func approximateValue(text string) (jms.Value, error) {
	kind, bits := jms.TypeDouble, 64
	if strings.HasSuffix(text, "f") {
		kind, bits = jms.TypeFloat, 32
	}
	text = strings.TrimRight(text, "fd")
	value, err := strconv.ParseFloat(text, bits)
	if err != nil || (value == 0 && !spellsZero(text)) {
		return null, errors.New("is out of the range of a " + kind.String())
	}
	if kind == jms.TypeFloat {
		return jms.Float(float32(value)), nil
	}
	return jms.Double(value), nil
}

// spellsZero tells a written zero from a number so small that it rounds to one.
func spellsZero(text string) bool {
	exponentMark := "e"
	if strings.HasPrefix(text, "0x") {
		exponentMark = "p"
	}
	significand, _, _ := strings.Cut(text, exponentMark)
	return strings.Trim(significand, "0x.") == ""
}
