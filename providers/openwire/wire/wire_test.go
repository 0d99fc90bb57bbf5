package wire

import (
	"bytes"
	"compress/zlib"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
)

func sampleCommands() []Object {
	connection := ConnectionID{Value: "ID:test-1"}
	consumer := ConsumerID{Connection: connection.Value, Session: 1, Value: 2}
	queue := Destination{Kind: Queue, Name: "orders"}
	transaction := TransactionID{Value: 7, Connection: connection}
	id := MessageID{Producer: ProducerID{Connection: connection.Value, Session: 1, Value: 3}, Sequence: 4, BrokerSequence: 5}
	message := &Message{
		Kind: TextMessage, ID: id, Destination: queue, Transaction: &transaction, GroupID: "g", GroupSequence: 2,
		CorrelationID: "c\x00😀", Persistent: true, Expiration: 9, Priority: 7, ReplyTo: Destination{Kind: TempTopic, Name: "t"},
		Timestamp: 8, Type: "Order", Content: AppendText(nil, []byte("héllo")), Properties: []byte{0, 0, 0, 0}, UserID: "app",
	}
	return []Object{
		&FormatInfo{Version: Version, Options: []byte{0, 0, 0, 0}},
		&ConnectionInfo{Header: Header{CommandID: 1, ResponseRequired: true}, ID: connection, ClientID: "c1", Username: "u", Password: "p"},
		&ConsumerInfo{ID: consumer, Destination: queue, Prefetch: 10, Selector: "a = 1", Subscription: "s"},
		&ConsumerControl{ID: consumer, Destination: queue, Close: true, Prefetch: 3},
		&MessagePull{Consumer: consumer, Destination: queue, Timeout: PullNow},
		&MessageAck{Consumer: consumer, Destination: queue, Transaction: &transaction, First: id, Last: id, Count: 1},
		&TransactionInfo{ID: &transaction, Action: Commit},
		&RemoveInfo{ID: &consumer, LastDelivered: NoneDelivered},
		&Response{CorrelationID: 4},
		&Response{CorrelationID: 4, Integer: new(int32(ReadOnly))},
		&Response{CorrelationID: 4, List: []Object{&XID{Format: 1, Global: []byte{0}, Branch: []byte{}}}},
		&RemoveSubscriptionInfo{Connection: connection, Subscription: "s", ClientID: "c1"},
		&ConsumerInfo{ID: consumer, Destination: queue, Browser: true, Synchronous: true},
		&Message{Kind: PlainMessage, BrokerInTime: 6, Advised: &DestinationInfo{Destination: queue, Remove: true}},
		&Response{CorrelationID: 4, Exception: &Exception{Class: "java.lang.SecurityException", Message: "no"}},
		&ConnectionError{Exception: Exception{Class: "java.io.IOException"}},
		&MessageDispatch{Consumer: consumer, Destination: queue},
		&MessageDispatch{Consumer: consumer, Destination: queue, Message: message, Redeliveries: 2},
		&Message{Kind: BlobMessage, Blob: Blob{URL: "file:x", MIMEType: "a/b", DeletedByBroker: true}},
	}
}

func mustFrame(t testing.TB, command Object) []byte {
	t.Helper()
	frame, err := AppendFrame(nil, command)
	require.NoError(t, err)
	return frame
}

func TestCommandsReadBackAsWritten(t *testing.T) {
	for _, command := range sampleCommands() {
		frame := mustFrame(t, command)
		read, err := NewReader(bytes.NewReader(frame)).Read(len(frame))
		require.NoError(t, err)
		assert.Equal(t, command, read)
	}
}

func TestAFrameCutAnywhereIsMalformed(t *testing.T) {
	for _, command := range sampleCommands() {
		frame := mustFrame(t, command)
		for size := 1; size < len(frame)-4; size++ {
			cut := append([]byte{0, 0, byte(size >> 8), byte(size)}, frame[4:4+size]...)
			_, err := NewReader(bytes.NewReader(cut)).Read(len(frame))
			require.ErrorAs(t, err, new(*MalformedError), "%T cut to %d bytes", command, size)
		}
	}
}

func TestUnknownCommandsAreSkippedAndHugeOnesRefused(t *testing.T) {
	stream := append([]byte{0, 0, 0, 3, 18, 1, 2}, mustFrame(t, &KeepAliveInfo{})...)
	reader := NewReader(bytes.NewReader(append(stream, "HTTP/1.1 400"...)))
	command, err := reader.Read(100)
	require.NoError(t, err)
	assert.IsType(t, &KeepAliveInfo{}, command)
	_, err = reader.Read(100)
	assert.ErrorContains(t, err, "the limit is 100")
}

func TestHeadersStopAtWhatJavaConsumersCanRead(t *testing.T) {
	mustFrame(t, &Message{Kind: TextMessage, CorrelationID: strings.Repeat("x", MaxHeaderLength)})
	out, err := AppendFrame([]byte("kept"), &Message{Kind: TextMessage, CorrelationID: strings.Repeat("😀", MaxHeaderLength/6+1)})
	require.ErrorContains(t, err, "OpenWire allows a header")
	assert.Equal(t, "kept", string(out))
}

func TestTextIsModifiedUTF8(t *testing.T) {
	assert.Equal(t, []byte("\x00\x00\x00\x0aa\xED\xA0\xBD\xED\xB8\x80\xC0\x80b"), AppendText(nil, []byte("a😀\x00b")))

	text, err := ReadText([]byte{0xFF, 0xFF, 0xFF, 0xFF})
	require.NoError(t, err)
	assert.Nil(t, text, "length -1 is null")

	text, err = ReadText([]byte("\x00\x00\x00\x04😀"))
	require.NoError(t, err)
	assert.Equal(t, "😀", string(text), "clients in other languages send plain UTF-8")

	for _, broken := range []string{"\x00\x00\x00\x03\xED\xA0\xBD", "\x00\x00\x00\x01\xFF", "\x00\x00\x00\x05abc"} {
		_, err = ReadText([]byte(broken))
		assert.Error(t, err, "%q", broken)
	}
}

func TestAnyTextSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ranges := []int32{1, 0x80, 0x800, 0x10000, utf8.MaxRune}
	for range 2000 {
		var text []byte
		for range random.IntN(20) {
			text = utf8.AppendRune(text, random.Int32N(ranges[random.IntN(len(ranges))]))
		}
		read, err := ReadText(AppendText(nil, text))
		require.NoError(t, err)
		require.Equal(t, string(text), string(read))
	}
}

func TestInflatingIsCapped(t *testing.T) {
	var compressed bytes.Buffer
	writer, err := zlib.NewWriterLevel(&compressed, zlib.BestSpeed)
	require.NoError(t, err)
	_, err = writer.Write(make([]byte, MaxInflatedSize+1))
	require.NoError(t, err)
	require.NoError(t, writer.Close())

	_, err = (&Message{Kind: ObjectMessage, Compressed: true, Content: compressed.Bytes()}).Inflated()
	require.ErrorIs(t, err, jms.ErrTooLarge)
	_, err = (&Message{Kind: ObjectMessage, Compressed: true, Content: compressed.Bytes()[:100]}).Inflated()
	assert.ErrorContains(t, err, "corrupt")
}

func FuzzRead(f *testing.F) {
	for _, command := range sampleCommands() {
		f.Add(mustFrame(f, command))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if oversized, err := NewReader(bytes.NewReader(data)).Read(0); err == nil {
			require.NotNil(t, oversized.(*MessageDispatch).Message.(*Message).Oversize)
		}
		command, err := NewReader(bytes.NewReader(data)).Read(len(data))
		if err != nil {
			return
		}
		if frame, err := AppendFrame(nil, command); err == nil {
			_, err = NewReader(bytes.NewReader(frame)).Read(len(frame))
			require.NoError(t, err, "what was read and written again must be readable")
		}
	})
}

func FuzzValues(f *testing.F) {
	seed, err := AppendMap(nil, []jms.Entry{
		{Key: "s", Value: jms.String("a😀")}, {Key: "n"}, {Key: "d", Value: jms.Double(1.5)}, {Key: "b", Value: jms.Bytes([]byte{1})},
		{Key: "l", Value: jms.List([]jms.Entry{{Value: jms.Char('x')}, {Value: jms.Map([]jms.Entry{{Key: "i", Value: jms.Int(1)}})}})},
	})
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := ReadText(data); err == nil {
			require.True(t, utf8.Valid(text))
		}
		entries, err := ReadMap(data)
		if err != nil {
			return
		}
		written, err := AppendMap(nil, entries)
		require.NoError(t, err)
		again, err := ReadMap(written)
		require.NoError(t, err)
		require.Equal(t, entries, again)
	})
}
