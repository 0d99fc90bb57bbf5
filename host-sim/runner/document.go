package runner

import (
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jms-connector/jms-connector/host-sim/expression"
	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

// document is what the steps of an execution work on.
type document struct {
	profiles.Received
	// typed is the array form of a map or a stream whose Body is the flat one. A send prefers it, as it has the types.
	typed []byte
	// parsed is nil until an expression asks for the body.
	parsed expression.Value
	// carried holds the headers that a send passes on.
	carried profiles.Document
	// added are the properties that steps have set.
	added []jms.Entry
}

func isStructured(t schemas.DestinationType) bool {
	return t == schemas.MapType || t == schemas.StreamType
}

func (d *document) replace(body []byte, bodyType schemas.DestinationType) {
	d.Body, d.Type, d.Class, d.typed, d.parsed = body, bodyType, "", nil, nil
}

// replaceWithOutput takes what a program has produced for text, if it can be.
func (d *document) replaceWithOutput(body []byte) {
	if d.replace(body, schemas.TextType); !utf8.Valid(body) {
		d.Type = schemas.BytesType
	}
}

// newChecker gives an encoder that only judges documents, by their type and this schema, if any.
func newChecker(schema string, problems *schemas.Problems) *profiles.Encoder {
	settings := schemas.Send{Destination: "unused", PayloadSchema: schema, Priority: new(jms.DefaultPriority), DeliveryMode: jms.Persistent}
	return profiles.NewEncoder(settings, math.MaxInt, problems)
}

var (
	plainChecker = newChecker("", nil)
	flatDecoder  = profiles.NewDecoder(schemas.Source{}, nil)
)

// flatten gives the flat form of a map or a stream in either form. Any other body is itself.
func flatten(body []byte, bodyType schemas.DestinationType) ([]byte, error) {
	if !isStructured(bodyType) {
		return body, nil
	}
	message, _, err := plainChecker.Encode(&profiles.Document{Body: body, Type: bodyType})
	if err != nil {
		return nil, err
	}
	flat, err := flatDecoder.Decode(message)
	if err != nil {
		return nil, err
	}
	return flat.Body, nil
}

func (d *document) flat() ([]byte, error) {
	if d.typed != nil {
		return d.Body, nil
	}
	return flatten(d.Body, d.Type)
}

func (d *document) parse() (expression.Value, error) {
	if d.parsed != nil {
		return d.parsed, nil
	}
	flat, err := d.flat()
	if err != nil {
		return nil, err
	}
	if d.parsed, err = expression.ParseJSON(flat); errors.Is(err, expression.ErrNotUTF8) {
		return nil, err
	} else if err != nil {
		return nil, errors.New("body needs a document that is JSON or a map, and this is neither; text has it as it is")
	}
	return d.parsed, nil
}

// isBrokers tells the properties that a broker or its client sets for one delivery. Passed on, some would delay or drop the new message.
func isBrokers(property jms.Entry) bool {
	return property.Key != jms.GroupProperty && property.Key != "JMSXGroupSeq" && slices.ContainsFunc([]string{"JMSX", "JMS_", "_AMQ", "__AMQ", "AMQ_SCHEDULED", "scheduledJobId"},
		func(prefix string) bool { return strings.HasPrefix(property.Key, prefix) })
}

// lookup is the execution's expression.Scope.
func (e *execution) lookup(name string) (expression.Value, error) {
	switch name {
	case "body":
		return e.parse()
	case "text":
		if !utf8.Valid(e.Body) {
			return nil, expression.ErrNotUTF8
		}
		return string(e.Body), nil
	case "properties":
		return (*properties)(&e.Received), nil
	case "headers":
		return (*headers)(&e.Received), nil
	case "file":
		return map[string]expression.Value{"path": e.from.Path, "name": filepath.Base(e.from.Path), "line": e.from.Line}, nil
	}
	if value, found := e.variables[name]; found {
		return value, nil
	}
	if e.run.variables.isFixed(name) {
		return e.run.variables.lookup(name)
	}
	return nil, nil // The step that sets it was skipped.
}

func (e *execution) set(name string, value expression.Value) {
	if e.variables == nil {
		e.variables = map[string]expression.Value{}
	}
	e.variables[name] = value
}

// headers is an expression.Object whose members have the envelope's names. An absent one is nil.
type headers profiles.Received

var headerValues = map[string]func(*headers) expression.Value{
	"destinationType": func(h *headers) expression.Value { return string(h.Type) },
	"correlationId":   func(h *headers) expression.Value { return h.CorrelationID },
	"messageType":     func(h *headers) expression.Value { return h.MessageType },
	"senderId":        func(h *headers) expression.Value { return h.SenderID },
	"messageClass":    func(h *headers) expression.Value { return string(h.Class) },
	"priority":        func(h *headers) expression.Value { return h.Priority },
	"deliveryMode":    func(h *headers) expression.Value { return string(h.DeliveryMode) },
	"replyTo":         func(h *headers) expression.Value { return h.ReplyTo.String() },
	"destination":     func(h *headers) expression.Value { return h.Destination.String() },
	"messageId":       func(h *headers) expression.Value { return h.MessageID },
	"timestamp":       func(h *headers) expression.Value { return int(h.Timestamp) },
	"expirationTime":  func(h *headers) expression.Value { return int(h.Expiration) },
	"redelivered":     func(h *headers) expression.Value { return h.Redelivered },
	"deliveryCount":   func(h *headers) expression.Value { return h.DeliveryCount },
}

func (h *headers) Keys() []string { return slices.Collect(maps.Keys(headerValues)) }

func (h *headers) Member(key string) expression.Value {
	if get := headerValues[key]; get != nil {
		if value := get(h); value != "" {
			return value
		}
	}
	return nil
}

// properties is an expression.Object.
type properties profiles.Received

func (p *properties) Keys() (keys []string) {
	for _, property := range p.Properties {
		keys = append(keys, property.Key)
	}
	return keys
}

func (p *properties) Member(key string) expression.Value {
	value, _ := jms.Lookup(p.Properties, key)
	switch value.Type() {
	case jms.TypeNull:
		return nil
	case jms.TypeString:
		return value.Text()
	case jms.TypeByte, jms.TypeShort, jms.TypeInt, jms.TypeLong:
		return int(value.Int64())
	default: // As the envelope has it.
		parsed, _ := expression.ParseJSON(profiles.AppendProperties(nil, []jms.Entry{{Key: "value", Value: value}}, false))
		object, _ := parsed.(map[string]expression.Value)
		return object["value"]
	}
}
