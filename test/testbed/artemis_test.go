package testbed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/test/testbed"
)

func TestArtemisHasTheFixturesAndSurvivesACrash(t *testing.T) {
	t.Parallel()
	broker := testbed.OwnArtemis(t)
	peer, message := broker.Peer(t).As(testbed.Username, testbed.Password), testbed.PeerText("kept")
	peer.Send(t, "queue:q", message)
	assert.ErrorContains(t, peer.As(testbed.Username, "wrong").TrySend("queue:q", message), "password is invalid")
	assert.ErrorContains(t, peer.TrySend("queue:"+testbed.ForbiddenPrefix+"q", message), "permission")
	assert.ErrorContains(t, peer.TrySend("queue:DLQ."+testbed.NoDLQPrefix+"q", message), "permission")

	require.NoError(t, broker.Kill())
	require.NoError(t, broker.Restart())
	assert.Equal(t, message.Text, broker.CorePeer(t).Receive(t, "queue:q", 1)[0].Text)
}
