package testbed_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/test/smfdouble"
	"github.com/jms-connector/jms-connector/test/testbed"
)

// solacePeer gives a double that has the queue "q", and Solace's JMS client as its peer.
func solacePeer(t *testing.T, options testbed.SolaceOptions) (*smfdouble.Server, *testbed.Peer) {
	t.Helper()
	t.Parallel()
	double := smfdouble.Start(t, smfdouble.Options{Username: testbed.Username, Password: testbed.Password})
	double.CreateQueue("q", true)
	return double, testbed.SolacePeer(t, double.Addr(), options).As(testbed.Username, testbed.Password)
}

func TestSolaceJMSReadsWhatItSentThroughTheDouble(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]testbed.PeerMessage{
		"text":       testbed.PeerText("a😀b"),
		"XML text":   testbed.PeerText("a😀b"),
		"bytes":      {Class: "BytesMessage", Bytes: []byte{0, 0xFF, 0x10}},
		"map":        {Class: "MapMessage", Entries: everyType},
		"stream":     {Class: "StreamMessage", Entries: withoutKeys(everyType)},
		"properties": {Class: "Message", Properties: everyType[:9]},
		"headers":    {Class: "Message", CorrelationID: "c1", Type: "Order", ReplyTo: "queue:r", Priority: new(7), NonPersistent: true},
	} {
		t.Run(name, func(t *testing.T) {
			_, peer := solacePeer(t, testbed.SolaceOptions{XMLPayload: name == "XML text"})
			ids := peer.Send(t, "queue:q", want)
			got := peer.Receive(t, "queue:q", 1)[0]

			// The client adds JMSXUserID and flags of its own.
			got.Properties = append([]testbed.PeerValue(nil), slices.DeleteFunc(got.Properties, func(p testbed.PeerValue) bool {
				return strings.Contains(p.Key, "JMS")
			})...)
			want.MessageID, want.Destination, want.Timestamp, want.DeliveryCount = ids[0], "queue:q", got.Timestamp, 1
			if want.Priority == nil {
				want.Priority = new(4)
			}
			assert.Equal(t, want, got)
		})
	}
}

func TestSolaceJMSCommitsThroughTheDouble(t *testing.T) {
	double, peer := solacePeer(t, testbed.SolaceOptions{})
	peer = peer.Transacted()
	double.FailNextCommit()
	require.ErrorContains(t, peer.TrySend("queue:q", testbed.PeerText("lost")), "Transaction Failure")
	peer.Send(t, "queue:q", testbed.PeerText("a"), testbed.PeerText("b"))
	require.Equal(t, 2, double.Depth("q"))

	assert.Equal(t, "a", *peer.Receive(t, "queue:q", 1)[0].Text)
	assert.Equal(t, 1, double.Depth("q"), "a commit leaves the prefetched message that it does not name")
	assert.Equal(t, 2, double.Counts().Commits)
}

func TestSolaceJMSSubscribesThroughTheDouble(t *testing.T) {
	double, peer := solacePeer(t, testbed.SolaceOptions{})
	subscription := peer.Subscribe(t, "topic:a/*")
	peer.Send(t, "topic:a/b", testbed.PeerText("hi"))
	assert.Equal(t, "topic:a/b", subscription.Receive(t, 1)[0].Destination)
	assert.True(t, double.Binds()[0].Temporary)
}
