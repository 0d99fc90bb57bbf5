package profiles

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

// AppendEnvelope writes a document with its headers as one JSON object, on one line.
// typed must be the typed_values that r was received with.
func AppendEnvelope(out []byte, r *Received, typed bool) []byte {
	out = appendString(append(out, `{"destinationType":`...), string(r.Type))
	out = append(out, `,"body":`...)
	switch r.Type {
	case schemas.MapType, schemas.StreamType:
		out = append(out, r.Body...)
	case schemas.BytesType:
		out = appendBase64(out, r.Body)
	default:
		out = appendString(out, r.Body)
	}
	if len(r.Properties) > 0 {
		out = AppendProperties(append(out, `,"properties":`...), r.Properties, typed)
	}
	out = appendHeader(out, `,"correlationId":`, r.CorrelationID)
	out = appendHeader(out, `,"messageType":`, r.MessageType)
	out = appendHeader(out, `,"senderId":`, r.SenderID)
	out = appendHeader(out, `,"messageClass":`, string(r.Class))
	out = strconv.AppendInt(append(out, `,"priority":`...), int64(r.Priority), 10)
	out = appendHeader(out, `,"deliveryMode":`, string(r.DeliveryMode))
	out = appendHeader(out, `,"replyTo":`, r.ReplyTo.String())
	out = appendHeader(out, `,"destination":`, r.Destination.String())
	out = appendHeader(out, `,"messageId":`, r.MessageID)
	out = strconv.AppendInt(append(out, `,"timestamp":`...), r.Timestamp, 10)
	out = strconv.AppendInt(append(out, `,"expirationTime":`...), r.Expiration, 10)
	out = strconv.AppendBool(append(out, `,"redelivered":`...), r.Redelivered)
	out = strconv.AppendInt(append(out, `,"deliveryCount":`...), int64(r.DeliveryCount), 10)
	return append(out, '}')
}

// AppendSendResult writes Send's output document, or the error in its place.
func AppendSendResult(out []byte, r *SendResult) []byte {
	if r.Err != nil {
		return AppendError(out, r.Err)
	}
	out = appendString(append(out, `{"messageId":`...), r.MessageID)
	out = appendHeader(out, `,"destination":`, r.Destination)
	out = appendHeader(out, `,"destinationType":`, string(r.Type))
	return append(out, '}')
}

// AppendMoveResult writes Move's output document, or the error in its place.
func AppendMoveResult(out []byte, r *MoveResult) []byte {
	if out = AppendSendResult(out, &r.SendResult); r.Err != nil {
		return out
	}
	return append(appendHeader(out[:len(out)-len("}")], `,"sourceMessageId":`, r.SourceMessageID), '}')
}

// AppendError writes the line that stands for a failed document.
func AppendError(out []byte, err *jms.Error) []byte {
	out = appendString(append(out, `{"error":{"kind":`...), string(err.Kind))
	out = appendString(append(out, `,"message":`...), err.Message)
	return append(appendHeader(out, `,"code":`, err.Code), "}}"...)
}

func appendHeader(out []byte, name, value string) []byte {
	if value == "" {
		return out
	}
	return appendString(append(out, name...), value)
}

type envelope struct {
	DestinationType string         `json:"destinationType"`
	Body            jsontext.Value `json:"body"`
	Properties      jsontext.Value `json:"properties"`
	CorrelationID   string         `json:"correlationId"`
	MessageType     string         `json:"messageType"`
	SenderID        string         `json:"senderId"`
	MessageClass    string         `json:"messageClass"`
	Priority        *int           `json:"priority"`
	DeliveryMode    string         `json:"deliveryMode"`
	ReplyTo         string         `json:"replyTo"`
	Destination     string         `json:"destination"`
	TimeToLive      *int64         `json:"timeToLive"`
	DeliveryDelay   *int64         `json:"deliveryDelay"`
	GroupID         string         `json:"groupId"`

	// These belong to a received message, and are ignored.
	MessageID      jsontext.Value `json:"messageId"`
	Timestamp      jsontext.Value `json:"timestamp"`
	ExpirationTime jsontext.Value `json:"expirationTime"`
	Redelivered    jsontext.Value `json:"redelivered"`
	DeliveryCount  jsontext.Value `json:"deliveryCount"`
}

// ParseEnvelope reads what AppendEnvelope writes, and the keys that only a send has. bodyType says how to read
// the body of an envelope that names neither its type nor its class.
func ParseEnvelope(line []byte, bodyType schemas.DestinationType) (Document, *jms.Error) {
	var e *envelope
	if err := json.Unmarshal(trimJSON(line), &e, lenient); err != nil {
		return Document{}, invalid("the envelope cannot be read: %v", jsonError(err))
	}
	if e == nil {
		return Document{}, invalid("the envelope cannot be read: a JSON object is expected")
	}
	d, err := e.document(bodyType)
	if err != nil {
		return Document{}, documentError(err)
	}
	return d, nil
}

func (e *envelope) document(bodyType schemas.DestinationType) (Document, error) {
	d := Document{
		Destination: e.Destination, CorrelationID: e.CorrelationID, MessageType: e.MessageType,
		SenderID: e.SenderID, ReplyTo: e.ReplyTo, Priority: e.Priority, GroupID: e.GroupID,
		TimeToLive: Milliseconds(e.TimeToLive), DeliveryDelay: Milliseconds(e.DeliveryDelay),
	}
	err := errors.Join(
		choose(&d.Type, "destinationType", e.DestinationType, schemas.AllDestinationTypes()...),
		choose(&d.Class, "messageClass", e.MessageClass, jms.Classes()...),
		choose(&d.DeliveryMode, "deliveryMode", e.DeliveryMode, jms.Persistent, jms.NonPersistent),
	)
	if err == nil && (d.Type != "" || d.Class != "") {
		bodyType, _, err = ChooseBody(d.Type, d.Class)
	}
	if err != nil {
		return d, err
	}
	if !isAbsent(e.Properties) {
		if d.Properties, err = ParseProperties(e.Properties); err != nil {
			return d, fmt.Errorf("properties: %w", err)
		}
	}
	d.Body, err = envelopeBody(e.Body, bodyType)
	return d, err
}

// Milliseconds converts a time to live or a delay, keeping one that is out of range from wrapping into it. It keeps nil.
func Milliseconds(n *int64) *time.Duration {
	if n == nil {
		return nil
	}
	return new(time.Duration(min(max(*n, -1), schemas.MaxTimeToLive.Milliseconds()+1)) * time.Millisecond)
}

func choose[T ~string](member *T, name, text string, values ...T) (err error) {
	if text == "" {
		return nil
	}
	if *member, err = schemas.Choose(text, values...); err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}

func isAbsent(raw jsontext.Value) bool { return raw == nil || raw.Kind() == 'n' }

func envelopeBody(raw jsontext.Value, bodyType schemas.DestinationType) ([]byte, error) {
	switch {
	case isAbsent(raw):
		return nil, nil
	case bodyType == schemas.MapType || bodyType == schemas.StreamType:
		return raw, nil
	case raw.Kind() != '"':
		return nil, fmt.Errorf(`the body of a %s document must be a JSON string; for a map, add "destinationType":"map"`, bodyType)
	}
	body, err := jsontext.AppendUnquote(nil, raw)
	if err != nil || bodyType != schemas.BytesType {
		return body, err
	}
	if body, err = base64.StdEncoding.AppendDecode(nil, body); err != nil {
		return nil, fmt.Errorf("the body of a bytes document must be Base64: %w", err)
	}
	return body, nil
}
