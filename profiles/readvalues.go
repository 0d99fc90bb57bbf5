package profiles

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"github.com/jms-connector/jms-connector/jms"
)

const byteOrderMark = "\uFEFF"

// typedValue is one element of the array form.
type typedValue struct {
	Key   *string        `json:"key"`
	Type  string         `json:"type"`
	Value jsontext.Value `json:"value"`
}

// lenient reads member names in any letter case, and refuses those that would be dropped.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true))

// jsonError words a failure of the JSON library for someone who wrote JSON, not Go.
func jsonError(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Errorf("the key %q appears twice", syntax.JSONPointer.LastToken())
		}
		return fmt.Errorf("malformed JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		name := semantic.JSONPointer.LastToken()
		if errors.Is(err, json.ErrUnknownName) {
			return fmt.Errorf("the key %q is unknown", name)
		}
		if name != "" {
			return fmt.Errorf("%q has the wrong kind of value", name)
		}
		return errors.New("a JSON object is expected")
	}
	return err
}

func trimJSON(document []byte) jsontext.Value {
	return bytes.TrimSpace(bytes.TrimPrefix(document, []byte(byteOrderMark)))
}

// parseMap reads {"qty":3} or [{"key":"qty","type":"short","value":3}].
func parseMap(document []byte) ([]jms.Entry, error) { return parseEntries(trimJSON(document), 1) }

// parseStream reads [3,"x"] or [{"type":"short","value":3}].
func parseStream(document []byte) ([]jms.Entry, error) { return parseItems(trimJSON(document), 1) }

func parseEntries(raw jsontext.Value, depth int) ([]jms.Entry, error) {
	if raw.Kind() != '{' && raw.Kind() != '[' {
		return nil, errors.New(`a JSON object is expected, such as {"qty":3}, or an array such as [{"key":"qty","type":"short","value":3}]`)
	}
	var entries []jms.Entry
	err := eachElement(raw, func(key string, element jsontext.Value) error {
		typed := typedValue{Key: &key, Value: element}
		if raw.Kind() == '[' {
			typed = typedValue{}
			if err := json.Unmarshal(element, &typed, lenient); err != nil {
				return fmt.Errorf("entry %d: %w", len(entries)+1, jsonError(err))
			}
		}
		if typed.Key == nil || *typed.Key == "" {
			return fmt.Errorf("entry %d has no key", len(entries)+1)
		}
		value, err := typed.parse(depth)
		if err != nil {
			return fmt.Errorf("%q: %w", *typed.Key, err)
		}
		entries = append(entries, jms.Entry{Key: *typed.Key, Value: value})
		return nil
	})
	if err == nil && raw.Kind() == '[' {
		err = checkUniqueKeys(entries)
	}
	return entries, err
}

func parseItems(raw jsontext.Value, depth int) ([]jms.Entry, error) {
	if raw.Kind() != '[' {
		return nil, errors.New(`a JSON array is expected, such as [3,"x"] or [{"type":"short","value":3}]`)
	}
	var items []jms.Entry
	err := eachElement(raw, func(_ string, element jsontext.Value) (err error) {
		typed := typedValue{Value: element}
		if element.Kind() == '{' {
			typed = typedValue{}
			err = jsonError(json.Unmarshal(element, &typed, lenient))
		}
		var value jms.Value
		if err == nil {
			value, err = typed.parse(depth)
		}
		if err != nil {
			return fmt.Errorf("item %d: %w", len(items)+1, err)
		}
		items = append(items, jms.Entry{Value: value})
		return nil
	})
	return items, err
}

// eachElement visits the members of an object, or the elements of an array with no key.
func eachElement(raw jsontext.Value, visit func(key string, element jsontext.Value) error) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var key string
		if raw.Kind() == '{' {
			var name jsontext.Token
			if name, err = decoder.ReadToken(); err != nil {
				break
			}
			key = name.String()
		}
		var element jsontext.Value
		if element, err = decoder.ReadValue(); err != nil {
			break
		}
		if err := visit(key, element); err != nil {
			return err
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	if err == nil && int(decoder.InputOffset()) < len(raw) {
		return fmt.Errorf("more text follows the JSON value, after byte %d", decoder.InputOffset())
	}
	return jsonError(err)
}

func checkUniqueKeys(entries []jms.Entry) error {
	if key, found := firstRepeat(len(entries), func(i int) string { return entries[i].Key }); found {
		return fmt.Errorf("the key %q appears twice", key)
	}
	return nil
}

// valueTypes are those that a typed value may name.
var valueTypes = []jms.ValueType{
	jms.TypeBoolean, jms.TypeByte, jms.TypeShort, jms.TypeInt, jms.TypeLong, jms.TypeFloat, jms.TypeDouble,
	jms.TypeChar, jms.TypeString, jms.TypeBytes, jms.TypeMap, jms.TypeList,
}

func (t typedValue) parse(depth int) (jms.Value, error) {
	if t.Value == nil {
		return jms.Value{}, errors.New("has no value")
	}
	if t.Type == "" {
		return parseUntyped(t.Value)
	}
	at := slices.IndexFunc(valueTypes, func(known jms.ValueType) bool { return strings.EqualFold(known.String(), t.Type) })
	switch {
	case at < 0:
		return jms.Value{}, fmt.Errorf("the type %q is not one of %v", t.Type, valueTypes)
	case t.Value.Kind() == 'n':
		return jms.Value{}, nil
	case valueTypes[at] != jms.TypeMap && valueTypes[at] != jms.TypeList:
		return parseScalar(valueTypes[at], t.Value)
	case depth > jms.MaxValueDepth:
		return jms.Value{}, fmt.Errorf("values nest deeper than %d", jms.MaxValueDepth)
	case valueTypes[at] == jms.TypeMap:
		entries, err := parseEntries(t.Value, depth+1)
		return jms.Map(entries), err
	}
	items, err := parseItems(t.Value, depth+1)
	return jms.List(items), err
}

// parseUntyped never takes an integer through a float.
func parseUntyped(raw jsontext.Value) (jms.Value, error) {
	switch raw.Kind() {
	case 'n':
		return jms.Value{}, nil
	case 't', 'f':
		return jms.Boolean(raw.Kind() == 't'), nil
	case '"':
		return parseScalar(jms.TypeString, raw)
	case '0':
		if bytes.ContainsAny(raw, ".eE") {
			return parseScalar(jms.TypeDouble, raw)
		}
		long, err := parseScalar(jms.TypeLong, raw)
		if n := long.Int64(); n >= math.MinInt32 && n <= math.MaxInt32 {
			return jms.Int(int32(n)), err
		}
		return long, err
	default:
		return jms.Value{}, errors.New("JMS values are flat, so it cannot be an object or an array; send nested JSON as text")
	}
}

// parseScalar also takes a number or a boolean inside a string, as low-code mappers write them.
func parseScalar(kind jms.ValueType, raw jsontext.Value) (jms.Value, error) {
	text, quoted := string(raw), raw.Kind() == '"'
	if quoted {
		if text = text[1 : len(text)-1]; strings.Contains(text, `\`) {
			unquoted, err := jsontext.AppendUnquote(nil, raw)
			if err != nil {
				return jms.Value{}, jsonError(err)
			}
			text = string(unquoted)
		}
	}
	value, ok := scalarOf(kind, text, quoted)
	if !ok || raw.Kind() == '{' || raw.Kind() == '[' {
		return jms.Value{}, fmt.Errorf("%.40s does not fit the type %s", string(raw), kind)
	}
	return value, nil
}

func scalarOf(kind jms.ValueType, text string, quoted bool) (jms.Value, bool) {
	switch kind {
	case jms.TypeBoolean:
		return jms.Boolean(strings.EqualFold(text, "true")), strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
	case jms.TypeByte:
		n, err := strconv.ParseInt(text, 10, 8)
		return jms.Byte(int8(n)), err == nil
	case jms.TypeShort:
		n, err := strconv.ParseInt(text, 10, 16)
		return jms.Short(int16(n)), err == nil
	case jms.TypeInt:
		n, err := strconv.ParseInt(text, 10, 32)
		return jms.Int(int32(n)), err == nil
	case jms.TypeLong:
		n, err := strconv.ParseInt(text, 10, 64)
		return jms.Long(n), err == nil
	case jms.TypeFloat:
		f, err := strconv.ParseFloat(text, 32)
		return jms.Float(float32(f)), err == nil
	case jms.TypeDouble:
		f, err := strconv.ParseFloat(text, 64)
		return jms.Double(f), err == nil
	case jms.TypeChar:
		if !quoted {
			unit, err := strconv.ParseUint(text, 10, 16)
			return jms.Char(uint16(unit)), err == nil
		}
		r, size := utf8.DecodeRuneInString(text)
		return jms.Char(uint16(r)), size > 0 && size == len(text) && r <= math.MaxUint16
	case jms.TypeBytes:
		decoded, err := base64.StdEncoding.DecodeString(text)
		return jms.Bytes(decoded), err == nil && quoted
	default:
		return jms.String(text), true
	}
}
