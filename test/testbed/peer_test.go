package testbed_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/test/testbed"
)

// everyType is sorted by key.
var everyType = []testbed.PeerValue{
	{Key: "a", Type: "Boolean", Value: "true"},
	{Key: "b", Type: "Byte", Value: "-128"},
	{Key: "c", Type: "Short", Value: "3"},
	{Key: "d", Type: "Integer", Value: "200"},
	{Key: "e", Type: "Long", Value: "9007199254740993"},
	{Key: "f", Type: "Float", Value: "1.5"},
	{Key: "g", Type: "Double", Value: "1.0E100"},
	{Key: "h", Type: "String", Value: "héllo"},
	{Key: "i", Type: "null"},
	{Key: "j", Type: "Character", Value: "é"},
	{Key: "k", Type: "byte[]", Value: "AP8="},
}

func withoutKeys(values []testbed.PeerValue) []testbed.PeerValue {
	values = slices.Clone(values)
	for i := range values {
		values[i].Key = ""
	}
	return values
}

func TestJavaReadsWhatJavaSent(t *testing.T) {
	t.Parallel()
	messages := map[string]testbed.PeerMessage{
		"text":       testbed.PeerText("a😀\x00b"),
		"empty text": testbed.PeerText(""),
		"null text":  {Class: "TextMessage"},
		"surrogate":  {Class: "TextMessage", Text: new("a\uFFFD"), TextUnits: []uint16{'a', 0xD83D}},
		"bytes":      {Class: "BytesMessage", Bytes: []byte{0, 0xFF, 0x10}},
		"no bytes":   {Class: "BytesMessage"},
		"map":        {Class: "MapMessage", Entries: everyType},
		"nested map": {Class: "MapMessage", Entries: []testbed.PeerValue{
			{Key: "list", Type: "List", Items: withoutKeys(everyType)},
			{Key: "map", Type: "Map", Items: everyType},
		}},
		"stream":     {Class: "StreamMessage", Entries: withoutKeys(everyType)},
		"object":     {Class: "ObjectMessage", Text: new("héllo")},
		"properties": {Class: "Message", Properties: everyType[:9]},
		"group": {Class: "Message", Properties: []testbed.PeerValue{
			{Key: "JMSXGroupID", Type: "String", Value: "g"},
			{Key: "JMSXGroupSeq", Type: "Integer", Value: "2"},
		}},
		"headers": {Class: "Message", CorrelationID: "c1", Type: "Order", ReplyTo: "topic:r", Priority: new(0), NonPersistent: true},
	}
	for _, name := range []string{"text", "bytes", "map", "stream", "object"} {
		compressed := messages[name]
		compressed.Compressed = true
		messages["compressed "+name] = compressed
	}
	for name, want := range messages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			peer, queue := testbed.ActiveMQFor(t).Peer(t), "queue:"+testbed.Name(t)
			ids := peer.Send(t, queue, want)
			got := peer.Receive(t, queue, 1)[0]

			assert.Positive(t, got.Timestamp)
			want.MessageID, want.Destination, want.Timestamp, want.DeliveryCount = ids[0], queue, got.Timestamp, 1
			if want.Priority == nil {
				want.Priority = new(4)
			}
			assert.Equal(t, want, got)
		})
	}
}

// The Java client writes modified UTF-8 everywhere, but reads keys and top-level
// values as standard UTF-8. The two differ only in NUL and beyond U+FFFF.
func TestWhereJavaGarblesItsOwnEmojiAndNUL(t *testing.T) {
	t.Parallel()
	peer, queue := testbed.ActiveMQFor(t).Peer(t), "queue:"+testbed.Name(t)
	// From 8,191 characters, a string has another form on the wire.
	for _, padding := range []string{"", strings.Repeat("x", 9000)} {
		sent, garbled := "a😀\x00b"+padding, "a\uFFFD\uFFFD\uFFFD\uFFFDb"+padding
		value := func(key, text string) []testbed.PeerValue {
			return []testbed.PeerValue{{Key: key, Type: "String", Value: text}}
		}
		peer.Send(t, queue,
			testbed.PeerMessage{Class: "MapMessage", Entries: value(sent, sent), Properties: value(sent, sent)},
			testbed.PeerMessage{Class: "MapMessage", Entries: []testbed.PeerValue{{Key: "m", Type: "Map", Items: value(sent, sent)}}},
			testbed.PeerMessage{Class: "StreamMessage", Entries: value("", sent), CorrelationID: sent},
		)
		got := peer.Receive(t, queue, 3)

		assert.Equal(t, value(garbled, garbled), got[0].Entries)
		assert.Equal(t, value(garbled, garbled), got[0].Properties)
		assert.Equal(t, value(garbled, sent), got[1].Entries[0].Items)
		assert.Equal(t, value("", sent), got[2].Entries)
		assert.Equal(t, sent, got[2].CorrelationID)
	}
}

func TestTimeToLiveSetsTheExpiration(t *testing.T) {
	t.Parallel()
	peer, queue := testbed.ActiveMQFor(t).Peer(t), "queue:"+testbed.Name(t)
	peer.Send(t, queue, testbed.PeerMessage{Class: "Message", TimeToLive: time.Hour})
	got := peer.Receive(t, queue, 1)[0]
	assert.Equal(t, time.Hour.Milliseconds(), got.Expiration-got.Timestamp)
}

func TestReceiveLeavesTheRestUntouched(t *testing.T) {
	t.Parallel()
	peer, queue := testbed.ActiveMQFor(t).Peer(t), "queue:"+testbed.Name(t)
	peer.Send(t, queue, testbed.PeerText("first"), testbed.PeerText("second"))

	assert.Equal(t, "first", *peer.Receive(t, queue, 1)[0].Text)
	rest := peer.Drain(t, queue)
	require.Len(t, rest, 1)
	assert.Equal(t, "second", *rest[0].Text)
	assert.Equal(t, 1, rest[0].DeliveryCount)
}

func TestEachSubscriptionGetsItsCopy(t *testing.T) {
	t.Parallel()
	peer, topic := testbed.ActiveMQFor(t).Peer(t), "topic:"+testbed.Name(t)
	peer.Send(t, topic, testbed.PeerText("too early"))
	subscriptions := []*testbed.PeerSubscription{peer.Subscribe(t, topic), peer.Subscribe(t, topic)}
	peer.Send(t, topic, testbed.PeerText("hi"))

	for _, subscription := range subscriptions {
		assert.Equal(t, "hi", *subscription.Receive(t, 1)[0].Text)
		assert.Empty(t, subscription.Drain(t))
	}
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	t.Parallel()
	peer, queue := testbed.ActiveMQFor(t).Peer(t), "queue:"+testbed.Name(t)
	assert.ErrorContains(t, peer.TrySend(queue, testbed.PeerMessage{}), "no message class")
	assert.ErrorContains(t, peer.TrySend("bare", testbed.PeerText("x")), "queue:NAME")
	misspelt := testbed.PeerMessage{Class: "MapMessage", Entries: []testbed.PeerValue{{Key: "n", Type: "int", Value: "1"}}}
	assert.ErrorContains(t, peer.TrySend(queue, misspelt), "no Java value fits")
}
