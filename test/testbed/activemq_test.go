package testbed_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/test/testbed"
)

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

func TestOnlyPersistentMessagesSurviveACrash(t *testing.T) {
	t.Parallel()
	broker := testbed.OwnActiveMQ(t)
	peer, url := broker.Peer(t), broker.URL()
	lost := testbed.PeerText("lost")
	lost.NonPersistent = true
	ids := peer.Send(t, "queue:q", testbed.PeerText("kept"), lost)
	peer.Subscribe(t, "topic:open-during-the-crash")

	require.NoError(t, broker.Kill())
	require.ErrorContains(t, peer.TrySend("queue:q", lost), "Could not connect")
	require.NoError(t, broker.Restart())

	assert.Equal(t, url, broker.URL())
	assert.Equal(t, ids[0], peer.Receive(t, "queue:q", 1)[0].MessageID)
	assert.Empty(t, peer.Drain(t, "queue:q"))
	require.NoError(t, broker.Stop())
	assert.ErrorContains(t, peer.TrySend("queue:q", lost), "Could not connect")
}

func TestSharedBrokerCannotBeTakenDown(t *testing.T) {
	t.Parallel()
	broker := testbed.ActiveMQFor(t)
	for _, takeDown := range []func() error{broker.Kill, broker.Stop, broker.Restart} {
		assert.ErrorContains(t, takeDown(), "OwnActiveMQ")
	}
}

func TestClosedQueuesRefuse(t *testing.T) {
	t.Parallel()
	peer, name, message := testbed.ActiveMQFor(t).Peer(t), testbed.Name(t), testbed.PeerText("x")

	assert.ErrorContains(t, peer.TrySend("queue:"+testbed.ForbiddenPrefix+name, message), "not authorized to write")
	_, err := peer.TryDrain("queue:" + testbed.ForbiddenPrefix + name)
	assert.ErrorContains(t, err, "not authorized to read")

	assert.NoError(t, peer.TrySend("queue:"+testbed.NoDLQPrefix+name, message))
	assert.ErrorContains(t, peer.TrySend("queue:DLQ."+testbed.NoDLQPrefix+name, message), "not authorized to write")
	assert.Empty(t, peer.Drain(t, "queue:DLQ."+testbed.NoDLQPrefix+name))
	assert.NoError(t, peer.TrySend("queue:DLQ."+name, message))
}

func TestOnlyTheRightPasswordIsTaken(t *testing.T) {
	t.Parallel()
	peer, name, message := testbed.ActiveMQFor(t).Peer(t), testbed.Name(t), testbed.PeerText("x")
	account := peer.As(testbed.Username, testbed.Password)

	assert.NoError(t, account.TrySend("queue:"+name, message))
	assert.ErrorContains(t, account.TrySend("queue:"+testbed.ForbiddenPrefix+name, message), "not authorized")
	assert.ErrorContains(t, peer.As(testbed.Username, "wrong").TrySend("queue:"+name, message), "password is invalid")
	assert.ErrorContains(t, peer.As("", "wrong").TrySend("queue:"+name, message), "password is invalid")
}

func TestSchedulerDelivers(t *testing.T) {
	t.Parallel()
	peer, queue := testbed.ActiveMQFor(t).Peer(t), "queue:"+testbed.Name(t)
	message := testbed.PeerText("later")
	message.Properties = []testbed.PeerValue{{Key: "AMQ_SCHEDULED_DELAY", Type: "Long", Value: "1"}}
	peer.Send(t, queue, message)

	var keys []string
	for _, property := range peer.Receive(t, queue, 1)[0].Properties {
		keys = append(keys, property.Key)
	}
	assert.Contains(t, keys, "scheduledJobId")
}

func TestNamesAreUniqueAndPlain(t *testing.T) {
	t.Run("a.b,c/* > é and more than fits", func(t *testing.T) {
		assert.Regexp(t, `^[a-z][a-z0-9_]{1,23}$`, testbed.Name(t))
		assert.NotEqual(t, testbed.Name(t), testbed.Name(t))
	})
}
