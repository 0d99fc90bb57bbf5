package expression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Value is what an expression works on: nil, a bool, an int, a float64, a string, or a list or map of them.
// A whole number beyond 64 bits is a json.Number, which can be passed on but not computed with.
type Value = any

// Literal is a variable with the text that it was given in, so that 1.10 is written as 1.10.
type Literal struct {
	Text  string
	Value Value
}

// Object is a map that a Scope may give in place of a built one, so that reading one member costs only that.
type Object interface {
	Keys() []string
	// Member is nil for one that is absent.
	Member(key string) Value
}

func built(value Value) Value {
	object, isObject := value.(Object)
	if !isObject {
		return value
	}
	members := map[string]Value{}
	for _, key := range object.Keys() {
		if member := object.Member(key); member != nil {
			members[key] = member
		}
	}
	return members
}

func plain(value Value) Value {
	if literal, ok := value.(Literal); ok {
		return literal.Value
	}
	return value
}

// ErrNotUTF8 refuses a document whose letters would otherwise be replaced in silence.
var ErrNotUTF8 = errors.New("the document is not UTF-8")

// ParseJSON reads one JSON value. No whole number passes through a float.
func ParseJSON(document []byte) (Value, error) {
	if !utf8.Valid(document) {
		return nil, ErrNotUTF8
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(document, []byte("\ufeff"))))
	decoder.UseNumber()
	var value Value
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the first value")
	}
	return withNumbers(value), nil
}

func withNumbers(value Value) Value {
	switch value := value.(type) {
	case map[string]Value:
		for key, member := range value {
			value[key] = withNumbers(member)
		}
	case []Value:
		for i, item := range value {
			value[i] = withNumbers(item)
		}
	case json.Number:
		if whole, err := strconv.Atoi(value.String()); err == nil {
			return whole
		}
		// A spreadsheet writes whole numbers with a point. Those that no float can hold stay whole.
		digits, zeros, _ := strings.Cut(value.String(), ".")
		if whole, err := strconv.ParseInt(digits, 10, 0); err == nil && strings.Trim(zeros, "0") == "" && (whole > 1<<53 || whole < -1<<53) {
			return int(whole)
		}
		if fraction, err := value.Float64(); err == nil && strings.ContainsAny(value.String(), ".eE") {
			return fraction
		}
	}
	return value
}

// Text writes a value as it stands in a template: a string as it is, and most others as JSON.
func Text(value Value) (string, error) {
	switch value := value.(type) {
	case nil:
		return "", errors.New(`it has no value; give it a default, as in ?? ""`)
	case Literal:
		return value.Text, nil
	case string:
		return value, nil
	case int:
		return strconv.Itoa(value), nil
	case time.Time:
		return value.Format(time.RFC3339Nano), nil
	case time.Duration:
		return value.String(), nil
	}
	text, err := appendJSON(nil, value, false)
	return string(text), err
}

// appendJSON with markFractions writes the float 3 as 3.0, which JMS then carries as a double.
func appendJSON(out []byte, value Value, markFractions bool) ([]byte, error) {
	switch value := plain(value).(type) {
	case int:
		return strconv.AppendInt(out, int64(value), 10), nil
	case float64:
		if markFractions && value == math.Trunc(value) && !math.IsInf(value, 0) {
			return strconv.AppendFloat(out, value, 'f', 1, 64), nil
		}
	}
	buffer := bytes.NewBuffer(out)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(plain(value)); err != nil {
		return nil, fmt.Errorf("the value has no JSON form: %w", err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), nil
}
