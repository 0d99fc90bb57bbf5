package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/testbed"
)

// provider is a kind of broker, and the ways in which it rightly differs from the others.
type provider struct {
	name    string
	connect func(t *testing.T) schemas.Connection
	// messageSize is the largest body that tests may send.
	messageSize int
	// noNUL: text with a NUL fails its document.
	noNUL bool
	// replacesClients: a real broker of this kind may give a client id to its newest claimant, and not refuse it.
	replacesClients bool
	// relativeExpiry: a message carries its time to live, from which the receiver works out when it expires.
	relativeExpiry bool
	senderIDs      bool
}

func jmsProvider(name string, url func(t *testing.T) string) provider {
	return provider{name: name, messageSize: 64 << 20, connect: func(t *testing.T) schemas.Connection { return schemas.Connection{URL: url(t)} }}
}

var (
	embedded = jmsProvider("embedded", func(t *testing.T) string { return testbed.EmbeddedURL(t) })
	activeMQ = jmsProvider("activemq", func(t *testing.T) string { return testbed.ActiveMQFor(t).URL() })
	artemis  = jmsProvider("artemis", func(t *testing.T) string { return testbed.ArtemisFor(t).URL() })
	amqp     = jmsProvider("amqp", func(t *testing.T) string { return testbed.ArtemisFor(t).AMQPURL() })
	// providers gains Solace in the builds that can reach it.
	providers = []provider{embedded, activeMQ, amqp}
)

func (p provider) queueAt(t *testing.T, connection schemas.Connection) queue {
	return queue{t: t, provider: p, connection: connection, name: testbed.Name(t)}
}

func embeddedQueue(t *testing.T) queue { return embedded.queueAt(t, embedded.connect(t)) }

func queueOn(t *testing.T, broker *testbed.ActiveMQ) queue {
	return activeMQ.queueAt(t, schemas.Connection{URL: broker.URL()})
}

// queueWithPeer is a queue on the shared ActiveMQ, and a Java application on the same broker.
func queueWithPeer(t *testing.T) (queue, *testbed.Peer) {
	t.Helper()
	broker := testbed.ActiveMQFor(t)
	return queueOn(t, broker), broker.Peer(t)
}

// transactedTests use a transaction, which the AMQP provider refuses.
var transactedTests = []string{
	"TestTheTimedModesEndAtTheirCountOrTimeout", "TestCommandsRunAtOnceAndTheClientModeSettlesThem",
	"TestKillingThePluginFailsAGetAndLosesNothing", "TestKillingASendingHostKeepsWhatWasConfirmedAndNoPartOfABatch",
	"TestKillingTheHostEndsThePluginAndLosesNothing", "TestASignalledGetRollsItsTransactionBack", "TestABadDocumentFailsItsBatchAndOnlyThat",
	"TestJavaReadsItsMessagesIntactAfterAPeekAndAMove", "TestACommandAnswersJavasRequests", "TestASignalledSendKeepsWholeBatchesAndNoPartOfOne",
}

func (p provider) skipIfUnable(t *testing.T) {
	t.Helper()
	if test, _, _ := strings.Cut(t.Name(), "/"); p.name == amqp.name && slices.Contains(transactedTests, test) {
		t.Skip("the provider has no transactions")
	}
}

// onEachProvider runs test in parallel on a new queue of each provider.
func onEachProvider(t *testing.T, test func(t *testing.T, q queue)) {
	for _, p := range providers {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			p.skipIfUnable(t)
			test(t, p.queueAt(t, p.connect(t)))
		})
	}
}

// javaClient is a Java application on one broker and one client library.
type javaClient struct {
	*testbed.Peer
	// flat: the broker carries no map or list as a value.
	flat bool
	// core: the client speaks Artemis's own protocol, in which a message has another id than in OpenWire.
	core bool
	// qpid: the client is Qpid JMS, and both ends speak AMQP.
	qpid bool
}

func (java javaClient) needEmojiInValues(t *testing.T) {
	t.Helper()
	if java.flat && !java.core && !java.qpid {
		t.Skip("between Artemis and Classic's Java client, an emoji or a NUL in a property or a map is garbled, whoever is at the other end")
	}
}

// withEachJavaClient runs test in parallel on a new queue for each pair of ActiveMQ broker and Java client.
func withEachJavaClient(t *testing.T, test func(t *testing.T, q queue, java javaClient)) {
	t.Parallel()
	t.Run("classic", func(t *testing.T) {
		t.Parallel()
		q, peer := queueWithPeer(t)
		test(t, q, javaClient{Peer: peer})
	})
	t.Run("artemis", func(t *testing.T) {
		t.Parallel()
		test(t, artemis.queueAt(t, artemis.connect(t)), javaClient{Peer: testbed.ArtemisFor(t).Peer(t), flat: true})
	})
	t.Run("amqp", func(t *testing.T) {
		t.Parallel()
		amqp.skipIfUnable(t)
		test(t, amqp.queueAt(t, amqp.connect(t)), javaClient{Peer: testbed.ArtemisFor(t).QpidPeer(t), flat: true, qpid: true})
	})
	t.Run("artemis-core", func(t *testing.T) {
		t.Parallel()
		test(t, artemis.queueAt(t, artemis.connect(t)), javaClient{Peer: testbed.ArtemisFor(t).CorePeer(t), flat: true, core: true})
	})
}
