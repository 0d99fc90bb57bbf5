package profiles

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

func encoderFor(settings schemas.Send) (*Encoder, schemas.Problems) {
	var decoded schemas.Send
	problems := schemas.Decode(settings.Values(), &decoded)
	return NewEncoder(decoded, 1000, &problems), problems
}

func mustEncoder(t testing.TB, settings schemas.Send) *Encoder {
	t.Helper()
	settings.Destination = "orders"
	encoder, problems := encoderFor(settings)
	require.Empty(t, problems)
	return encoder
}

func mustDecoder(t testing.TB, settings schemas.Source) *Decoder {
	t.Helper()
	var problems schemas.Problems
	decoder := NewDecoder(settings, &problems)
	require.Empty(t, problems)
	return decoder
}

func TestADocumentOverridesTheOperation(t *testing.T) {
	encoder := mustEncoder(t, schemas.Send{CorrelationID: "c1", MessageType: "Order", TimeToLive: time.Hour, CustomProperties: `{"a":1,"b":2}`})
	m, bodyType, failure := encoder.Encode(&Document{
		Body: []byte{0xFF}, Destination: "topic:t", Class: jms.BytesMessage, CorrelationID: "c2", Priority: new(0),
		TimeToLive: new(time.Duration(0)), Properties: []jms.Entry{{Key: "b", Value: jms.Short(3)}},
	})
	require.Nil(t, failure)
	assert.Equal(t, schemas.BytesType, bodyType)
	assert.Equal(t, &jms.Message{
		Headers: jms.Headers{
			Class: jms.BytesMessage, Destination: jms.Destination{Kind: jms.Topic, Name: "t"},
			CorrelationID: "c2", MessageType: "Order", DeliveryMode: jms.Persistent,
		},
		Body: []byte{0xFF}, Properties: []jms.Entry{{Key: "a", Value: jms.Int(1)}, {Key: "b", Value: jms.Short(3)}},
	}, m)
}

func TestBadDocumentsNameTheirCause(t *testing.T) {
	encoder := mustEncoder(t, schemas.Send{})
	for cause, document := range map[string]Document{
		"not UTF-8 at byte 3": {Body: []byte("ab\xff")}, "priority must be": {Priority: new(10)}, "time to live": {TimeToLive: new(-time.Second)},
		"clashes": {Type: schemas.MapType, Class: jms.TextMessage}, "not a destination type": {Type: "csv"}, "delivery mode": {DeliveryMode: "fast"},
		"has no body": {Class: jms.PlainMessage, Body: []byte("{}")}, "reply-to": {ReplyTo: "queue:"},
	} {
		_, _, failure := encoder.Encode(&document)
		require.NotNil(t, failure, cause)
		assert.Equal(t, jms.ErrInvalidDocument, failure.Kind, cause)
		assert.Contains(t, failure.Message, cause)
	}
	_, _, failure := encoder.Encode(&Document{Body: make([]byte, 1000)})
	assert.Nil(t, failure, "exactly the size guard")
	_, _, failure = encoder.Encode(&Document{Body: make([]byte, 1001)})
	assert.ErrorIs(t, failure, jms.ErrTooLarge)
}

func TestNestingPastTheLimitIsTooLarge(t *testing.T) {
	for _, c := range []struct {
		settings    schemas.Send
		open, close string
	}{
		{schemas.Send{DestinationType: schemas.XMLType}, "<a>", "</a>"},
		{schemas.Send{PayloadSchema: `{"items":{"$ref":"#"}}`}, "[", "]"},
	} {
		encoder := mustEncoder(t, c.settings)
		encoder.maxSize = 1 << 20
		encode := func(depth int) *jms.Error {
			_, _, failure := encoder.Encode(&Document{Body: []byte(strings.Repeat(c.open, depth) + strings.Repeat(c.close, depth))})
			return failure
		}
		require.Nil(t, encode(MaxNesting))
		for _, depth := range []int{MaxNesting + 1, 100_000} {
			assert.Equal(t, errTooDeep, encode(depth))
		}
	}
}

func TestAMessageMustFitTheDestinationType(t *testing.T) {
	text := &jms.Message{Headers: jms.Headers{Class: jms.TextMessage, MessageID: "ID:1"}, Body: []byte("hi")}
	for _, bodyType := range []schemas.DestinationType{schemas.MapType, schemas.BytesType, schemas.XMLType} {
		_, failure := mustDecoder(t, schemas.Source{DestinationType: bodyType}).Decode(text)
		require.NotNil(t, failure, bodyType)
		assert.Equal(t, jms.ErrInvalidDocument, failure.Kind)
		assert.Contains(t, failure.Message, "ID:1")
	}
	for bodyType, want := range map[schemas.DestinationType]string{"": "", schemas.BytesType: "", schemas.MapType: "{}"} {
		document, failure := mustDecoder(t, schemas.Source{DestinationType: bodyType}).Decode(&jms.Message{Headers: jms.Headers{Class: jms.PlainMessage}})
		require.Nil(t, failure)
		assert.Equal(t, want, string(document.Body), "a message with no body is an empty document")
	}
}

func TestDocumentsMustFitThePayloadSchema(t *testing.T) {
	encoder := mustEncoder(t, schemas.Send{PayloadSchema: `{"required":["qty"],"properties":{"qty":{"$ref":"#/definitions/n"}},
		"definitions":{"n":{"type":"integer","maximum":9007199254740992}}}`})
	_, _, failure := encoder.Encode(&Document{Body: []byte("\uFEFF{\"qty\":9007199254740992}\r\n")})
	require.Nil(t, failure)
	for document, cause := range map[string]string{
		`{"qty":9007199254740993}`: "at /qty", `{}`: "qty", `qty`: "not JSON", `{"qty":1}{}`: "more text", `{"qty":[1e999999]}`: "exponent",
	} {
		_, _, failure := encoder.Encode(&Document{Body: []byte(document)})
		require.NotNil(t, failure, document)
		assert.Equal(t, jms.ErrInvalidDocument, failure.Kind)
		assert.Contains(t, failure.Message, cause)
	}
}

func TestAPayloadSchemaFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	require.NoError(t, os.WriteFile(file, []byte("{}"), 0o600))
	for _, schema := range []string{
		`{"$ref":"` + server.URL + `"}`, `{"$ref":"file://` + filepath.ToSlash(file) + `"}`, `{"$ref":"other.json"}`, `{"$schema":"` + server.URL + `"}`,
	} {
		_, problems := encoderFor(schemas.Send{PayloadSchema: schema})
		assert.ErrorContains(t, problems, "nothing is fetched", schema)
	}
	for _, schema := range []string{`{`, `{"type":"nope"}`, `{"$ref":"#"}`} {
		_, problems := encoderFor(schemas.Send{PayloadSchema: schema})
		assert.True(t, problems.Has("payload_schema"), schema)
	}
}
