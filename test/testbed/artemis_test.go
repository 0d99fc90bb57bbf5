package testbed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/jms-connector/jms-connector/test/testbed"
)

func TestArtemisHasTheFixtures(t *testing.T) {
	t.Parallel()
	broker := testbed.ArtemisFor(t)
	name := testbed.Name(t)
	peer, message := broker.Peer(t).As(testbed.Username, testbed.Password), testbed.PeerText("kept")
	peer.Send(t, "queue:"+name, message)
	assert.ErrorContains(t, peer.As(testbed.Username, "wrong").TrySend("queue:"+name, message), "password is invalid")
	assert.ErrorContains(t, peer.TrySend("queue:"+testbed.ForbiddenPrefix+name, message), "permission")
	assert.ErrorContains(t, peer.TrySend("queue:DLQ."+testbed.NoDLQPrefix+name, message), "permission")

	assert.Equal(t, message.Text, broker.CorePeer(t).Receive(t, "queue:"+name, 1)[0].Text)
}
