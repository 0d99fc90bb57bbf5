package profiles

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jms-connector/jms-connector/schemas"
)

const (
	payloadSchemaURL  = "memory:///payload_schema"
	maxReportedFaults = 5
	maxNumberLength   = 1000
	maxExponentDigits = 3
)

// payloadSchema is a user's JSON Schema. Every document fits a nil one.
type payloadSchema struct {
	source   json.RawMessage
	compiled *jsonschema.Schema
}

func compilePayloadSchema(text string, bodyType schemas.DestinationType) (_ *payloadSchema, err error) {
	source := trimJSON([]byte(text))
	if len(source) == 0 {
		return nil, nil
	}
	if bodyType.IsXML() {
		return nil, errors.New("is a JSON Schema, which no XML document can fit")
	}
	defer survive(&err)
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft7
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to %s, and nothing is fetched from the network or the disk; put that part under definitions", url)
	}
	if err := compiler.AddResource(payloadSchemaURL, bytes.NewReader(source)); err != nil {
		return nil, fmt.Errorf("is not JSON: %w", innermost(err))
	}
	compiled, err := compiler.Compile(payloadSchemaURL)
	if err != nil {
		return nil, fmt.Errorf("is not a usable JSON Schema: %s", describeFaults(err))
	}
	return &payloadSchema{source: json.RawMessage(source), compiled: compiled}, nil
}

func (s *payloadSchema) check(document []byte) (err error) {
	if s == nil {
		return nil
	}
	source := trimJSON(document)
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	var instance any // The validator's own form of a document.
	if err := decoder.Decode(&instance); err != nil && strings.Contains(err.Error(), "exceeded max depth") {
		return errTooDeep
	} else if err != nil {
		return invalid("the document is not JSON, which payload_schema asks for: %v", err)
	}
	if int(decoder.InputOffset()) < len(source) {
		return invalid("the document is not JSON, which payload_schema asks for: more text follows the first value")
	}
	if err := checkLimits(instance, 1); err != nil {
		return err
	}
	defer survive(&err)
	if err := s.compiled.Validate(instance); err != nil {
		return invalid("the document does not fit payload_schema: %s", describeFaults(err))
	}
	return nil
}

// checkLimits refuses what the validator would spend minutes on: it writes numbers out in full, and the path to each value.
func checkLimits(instance any, depth int) error {
	var members iter.Seq[any]
	switch value := instance.(type) {
	case json.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
		if len(value) > maxNumberLength || len(strings.TrimLeft(exponent, "+-0")) > maxExponentDigits {
			return invalid("the number %.20s… has over %d digits, or over %d in its exponent, which is too many to check against payload_schema",
				value, maxNumberLength, maxExponentDigits)
		}
		return nil
	case []any:
		members = slices.Values(value)
	case map[string]any:
		members = maps.Values(value)
	default:
		return nil
	}
	if depth > MaxNesting {
		return errTooDeep
	}
	for member := range members {
		if err := checkLimits(member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// survive turns a panic of the validator into an error. It panics on a schema with a number
// such as 1e999999999, and one operation must not end every other in the plugin.
func survive(err *error) {
	if recover() != nil {
		*err = invalid("the JSON has a value, such as a number with a huge exponent, that cannot be checked against a schema")
	}
}

func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// describeFaults lists the first few innermost faults, each with its place in the document.
func describeFaults(err error) string {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return innermost(err).Error()
	}
	var faults []string
	var collect func(fault *jsonschema.ValidationError)
	collect = func(fault *jsonschema.ValidationError) {
		if len(fault.Causes) == 0 && len(faults) < maxReportedFaults {
			faults = append(faults, fmt.Sprintf("at /%s: %s", strings.TrimPrefix(fault.InstanceLocation, "/"), fault.Message))
		}
		for _, cause := range fault.Causes {
			collect(cause)
		}
	}
	collect(root)
	return strings.Join(faults, "; ")
}
