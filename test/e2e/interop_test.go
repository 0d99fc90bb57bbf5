package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/test/testbed"
)

func javaValue(key, javaType, value string) testbed.PeerValue {
	return testbed.PeerValue{Key: key, Type: javaType, Value: value}
}

// javaProperties has each type that a property can have. Like every list of values here, it is sorted as Java reports it.
func javaProperties() []testbed.PeerValue {
	return []testbed.PeerValue{
		javaValue("a_boolean", "Boolean", "true"), javaValue("b_byte", "Byte", "-128"), javaValue("c_short", "Short", "-32768"),
		javaValue("d_int", "Integer", "200"), javaValue("e_long", "Long", "9007199254740993"), javaValue("f_small_long", "Long", "7"),
		javaValue("g_float", "Float", "0.1"), javaValue("h_double", "Double", "3.0"), javaValue("i_string", "String", "héllo €"),
		javaValue("j_digits", "String", "150"), javaValue("k_empty", "String", ""), javaValue("l_null", "null", ""),
	}
}

func javaEntries() []testbed.PeerValue {
	return append(javaProperties(),
		javaValue("m_char", "Character", "é"), javaValue("n_bytes", "byte[]", "AP8QgA=="), javaValue("o_nan", "Double", "NaN"),
		javaValue("p_infinite", "Float", "-Infinity"), javaValue("q_negative_zero", "Double", "-0.0"), javaValue("r_tiny", "Double", "4.9E-324"),
	)
}

// javaMessage is a message of the Java application's, and how host-sim prints it.
type javaMessage struct {
	sent                  testbed.PeerMessage
	destinationType, body string
}

func javaMessages() []javaMessage { return javaClient{}.messages() }

// messages has each kind of message that the client's broker carries.
func (java javaClient) messages() []javaMessage {
	items := []testbed.PeerValue{
		javaValue("", "Short", "3"), javaValue("", "String", "x"), javaValue("", "byte[]", "AP8="), javaValue("", "Character", "c"), javaValue("", "null", ""),
	}
	nested := []testbed.PeerValue{
		{Key: "list", Type: "List", Items: []testbed.PeerValue{javaValue("", "Long", "1"), javaValue("", "String", "two")}},
		{Key: "map", Type: "Map", Items: []testbed.PeerValue{javaValue("qty", "Short", "3")}},
	}
	noBytes, object := `""`, `"rO0ABXQAAmhpeQ=="`
	if java.core {
		// Artemis gives a body that its client never wrote to as four zeros, and that client does not reset its object stream.
		noBytes, object = `"AAAAAA=="`, `"rO0ABXQAAmhp"`
	}
	if java.qpid {
		object = `"rO0ABXQAAmhp"`
	}
	messages := []javaMessage{
		{testbed.PeerText("a😀b\x00 \"é\"\r\n"), "text", `"a😀b\u0000 \"é\"\r\n"`},
		{testbed.PeerText(""), "text", `""`},
		{testbed.PeerMessage{Class: "TextMessage"}, "text", `""`},
		{testbed.PeerMessage{Class: "Message"}, "text", `""`},
		{testbed.PeerMessage{Class: "BytesMessage", Bytes: []byte{0x00, 0xFF, 0x10, 0x80}}, "bytes", `"AP8QgA=="`},
		{testbed.PeerMessage{Class: "BytesMessage"}, "bytes", noBytes},
		{testbed.PeerMessage{Class: "ObjectMessage", Text: new("hi")}, "bytes", object},
		{testbed.PeerMessage{Class: "StreamMessage", Entries: items}, "stream", `[3,"x","AP8=","c",null]`},
		{testbed.PeerMessage{Class: "MapMessage"}, "map", `{}`},
		{testbed.PeerMessage{Class: "MapMessage", Entries: javaEntries()}, "map", `{` + flatJavaProperties +
			`,"m_char":"é","n_bytes":"AP8QgA==","o_nan":"NaN","p_infinite":"-Infinity","q_negative_zero":-0.0,"r_tiny":5e-324}`},
	}
	if !java.flat {
		messages = append(messages, javaMessage{testbed.PeerMessage{Class: "MapMessage", Entries: nested}, "map", `{"list":[1,"two"],"map":{"qty":3}}`})
	}
	for _, message := range slices.Clone(messages) {
		message.sent.Compressed = true
		messages = append(messages, message)
	}
	for i := range messages {
		m := &messages[i].sent
		m.Properties, m.CorrelationID, m.Type, m.ReplyTo = javaProperties(), "c1 é", "Order", "topic:replies"
		m.Priority, m.TimeToLive = new(7), time.Hour
	}
	return messages
}

const flatJavaProperties = `"a_boolean":true,"b_byte":-128,"c_short":-32768,"d_int":200,"e_long":9007199254740993,"f_small_long":7,` +
	`"g_float":0.1,"h_double":3.0,"i_string":"héllo €","j_digits":"150","k_empty":"","l_null":null`

func sendFromJava(t *testing.T, peer *testbed.Peer, q queue, messages []javaMessage) (ids []string) {
	t.Helper()
	return peer.Send(t, q.String(), each(messages, func(m javaMessage) testbed.PeerMessage { return m.sent })...)
}

// content is what should survive a journey: the message without what a send or a delivery stamps on it.
func content(m testbed.PeerMessage) testbed.PeerMessage {
	m.MessageID, m.Destination, m.Timestamp, m.Expiration, m.DeliveryCount, m.TimeToLive, m.Compressed = "", "", 0, 0, 0, 0, false
	if m.Class == "TextMessage" && m.Text == nil {
		m.Text = new("") // A null text is an empty document.
	}
	m.Properties = slices.DeleteFunc(slices.Clone(m.Properties), isArtemisNote)
	if len(m.Properties) == 0 {
		m.Properties = nil
	}
	return m
}

// isArtemisNote tells the properties in which Artemis keeps a message's sender and its OpenWire headers.
func isArtemisNote(p testbed.PeerValue) bool {
	return p.Key == "__AMQ_CID" || strings.HasPrefix(p.Key, "__HDR_") || p.Key == "JMSXGroupSeq" && p.Value == "0"
}

// openWireID is the id that the sender was given. Artemis's own client shows it only as a property.
func openWireID(m testbed.PeerMessage) string {
	for _, p := range m.Properties {
		if p.Key == "__HDR_MESSAGE_ID" {
			return p.Value
		}
	}
	return m.MessageID
}

func TestGetAndListenPrintWhatJavaSent(t *testing.T) {
	withEachJavaClient(t, func(t *testing.T, q queue, java javaClient) {
		messages := java.messages()
		for _, receive := range []command{q.getExactly(len(messages)), q.listenFor(len(messages))} {
			ids := sendFromJava(t, java.Peer, q, messages)
			records := receive.run(t, 0).records()
			require.Len(t, records, len(messages))
			for i, got := range records {
				assert.JSONEq(t, messages[i].body, string(got.Body))
				assert.JSONEq(t, "{"+flatJavaProperties+"}", string(got.Properties))
				assert.Contains(t, string(got.Properties), ":9007199254740993")
				assert.Positive(t, got.Timestamp)
				expiration := got.Timestamp + time.Hour.Milliseconds()
				if java.core { // That client also reads the clock anew for the expiration.
					assert.InDelta(t, expiration, got.ExpirationTime, float64(time.Minute.Milliseconds()))
					ids[i], expiration = got.MessageID, got.ExpirationTime
				}
				assert.Equal(t, record{
					DestinationType: messages[i].destinationType, Body: got.Body, Properties: got.Properties, CorrelationID: "c1 é", MessageType: "Order",
					MessageClass: messages[i].sent.Class, Priority: 7, DeliveryMode: "persistent", ReplyTo: "topic:replies", Destination: q.String(),
					MessageID: ids[i], Timestamp: got.Timestamp, ExpirationTime: expiration, DeliveryCount: 1,
				}, got)
			}
			assert.Empty(t, q.drain())
		}
	})
}

func TestJavaReadsItsMessagesIntactAfterGetIsPipedToSend(t *testing.T) {
	withEachJavaClient(t, func(t *testing.T, q queue, java javaClient) {
		messages, back := java.messages(), q.another()
		sendFromJava(t, java.Peer, q, messages)

		sender, input := back.send("--jsonl").startPiped(t)
		get := q.getExactly(len(messages), "--typed-values")
		get.stdout = input
		get.run(t, 0)
		require.NoError(t, input.Close())
		results := sender.wait(0).records()

		require.Len(t, results, len(messages))
		for i, got := range java.Receive(t, back.String(), len(messages)) {
			want := content(messages[i].sent)
			if java.core && want.Class == "BytesMessage" && want.Bytes == nil {
				want.Bytes = make([]byte, 4)
			}
			assert.Equal(t, want, content(got))
			assert.Equal(t, results[i].MessageID, openWireID(got))
		}
	})
}

func TestJavasMessagesKeepTheirTypesThroughTheEmbeddedBroker(t *testing.T) {
	t.Parallel()
	q, peer := queueWithPeer(t)
	messages, embedded := javaMessages(), embeddedQueue(t)
	sendFromJava(t, peer, q, messages)

	embedded.send("--jsonl").reading(q.listenFor(len(messages), "--typed-values").run(t, 0).stdout).run(t, 0)
	q.send("--jsonl").reading(embedded.getExactly(len(messages), "--typed-values").run(t, 0).stdout).run(t, 0)

	for i, got := range peer.Receive(t, q.String(), len(messages)) {
		assert.Equal(t, content(messages[i].sent), content(got))
	}
}

func TestJavaReadsOurHeadersEmojiAndNUL(t *testing.T) {
	withEachJavaClient(t, func(t *testing.T, q queue, java javaClient) {
		java.needEmojiInValues(t)
		const awkward = "a😀b\x00c"
		q.send("--destination-type", "map", "--custom-properties", `{"note":"a😀b\u0000c","status":200}`, "--correlation-id", "c😀", "--message-type", "Ordér",
			"--reply-to", "dynamicQueues/replies", "--priority", "0", "--delivery-mode", "non-persistent", "--time-to-live", "1h",
		).reading(`{"big":9007199254740993,"clé😀":"a😀b\u0000c","price":1.5,"qty":3}`).run(t, 0)

		got := java.Receive(t, q.String(), 1)[0]
		assert.Equal(t, time.Hour.Milliseconds(), got.Expiration-got.Timestamp)
		assert.Equal(t, testbed.PeerMessage{
			Class: "MapMessage", CorrelationID: "c😀", Type: "Ordér", ReplyTo: "queue:replies", Priority: new(0), NonPersistent: true,
			Properties: []testbed.PeerValue{javaValue("note", "String", awkward), javaValue("status", "Integer", "200")},
			Entries: []testbed.PeerValue{
				javaValue("big", "Long", "9007199254740993"), javaValue("clé😀", "String", awkward), javaValue("price", "Double", "1.5"), javaValue("qty", "Integer", "3"),
			},
		}, content(got))
	})
}

// Java's client garbles these when it reads them back, but what it writes is sound.
func TestWeReadJavasEmojiAndNUL(t *testing.T) {
	withEachJavaClient(t, func(t *testing.T, q queue, java javaClient) {
		java.needEmojiInValues(t)
		values := []testbed.PeerValue{javaValue("note", "String", "a😀b\x00c")}
		java.Send(t, q.String(), testbed.PeerMessage{Class: "MapMessage", Entries: values, Properties: values, NonPersistent: true})

		got := q.getExactly(1).run(t, 0).only()
		assert.JSONEq(t, `{"note":"a😀b\u0000c"}`, string(got.Body))
		assert.JSONEq(t, `{"note":"a😀b\u0000c"}`, string(got.Properties))
		assert.Equal(t, "non_persistent", got.DeliveryMode)
	})
}

func TestAnUnpairedSurrogateIsAnErrorAndIsDeadLetteredIntact(t *testing.T) {
	withEachJavaClient(t, func(t *testing.T, q queue, java javaClient) {
		if java.qpid {
			t.Skip("AMQP's strings are UTF-8, in which Qpid JMS cannot send one")
		}
		units := []uint16{'a', 0xD83D, 'b'}
		ids := java.Send(t, q.String(),
			testbed.PeerMessage{Class: "TextMessage", TextUnits: units},
			testbed.PeerMessage{Class: "TextMessage", TextUnits: units, Compressed: true},
			testbed.PeerText("next"))

		failure := q.get().run(t, 1).failure(jms.ErrInvalidDocument)
		listener := q.listen().start(t)
		listener.stdout.awaitLines(3)
		listener.signal(os.Interrupt)
		assert.ElementsMatch(t, []jms.Kind{jms.ErrInvalidDocument, jms.ErrInvalidDocument, ok}, listener.wait(1).kinds())

		for i, copied := range java.Receive(t, q.deadLetters().String(), 2) {
			assert.Equal(t, units, copied.TextUnits)
			if !java.core {
				assert.Contains(t, failure, ids[0])
				assert.Contains(t, copied.Properties, javaValue("dlq_message_id", "String", ids[i]))
			}
		}
		assert.Empty(t, q.drain())
	})
}

func TestJavaGetsAReplyOnItsTemporaryQueue(t *testing.T) {
	withEachJavaClient(t, func(t *testing.T, q queue, java javaClient) {
		replier := q.listenFor(1, "--exec", "tr a-z A-Z", "--reply").start(t)
		request := testbed.PeerText("ping")
		request.CorrelationID = "c1"
		_, replies := java.Request(t, q.String(), request)
		assert.Equal(t, "PING", *replies[0].Text)
		assert.Equal(t, "c1", replies[0].CorrelationID)
		replier.wait(0)
	})
}
