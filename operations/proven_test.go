package operations

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

func publishing(id uint64, size int, ahead bool) Outcome {
	return Outcome{ID: id, Ahead: ahead, Documents: []profiles.Document{{Destination: "out", Body: make([]byte, size)}}}
}

func TestOnlyAListenerThatCanTakeAllBackProvesADestination(t *testing.T) {
	queue, topic := schemas.Source{Destination: "q"}, schemas.Source{Destination: "topic:t"}
	for name, c := range map[string]struct {
		settings schemas.Listen
		proven   []string
	}{
		"a transaction":    {schemas.Listen{Source: queue, UseTransaction: true}, []string{"out"}},
		"no transaction":   {schemas.Listen{Source: queue}, nil},
		"at most once":     {schemas.Listen{Source: queue, UseTransaction: true, DeliveryPolicy: schemas.AtMostOnce}, nil},
		"a topic":          {schemas.Listen{Source: topic, UseTransaction: true}, nil},
		"no reconnections": {schemas.Listen{Source: queue, UseTransaction: true, Reconnect: noReconnect}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				broker := newBrokerDouble()
				broker.enqueue(2, 1)
				host := startListen(t, broker, c.settings)
				host.report(publishing(1, 1, false))
				assert.Equal(t, c.proven, host.told().Proven)
				host.report(publishing(2, 1, true))
				assert.Equal(t, c.proven == nil, errors.Is(host.finish(), jms.ErrRejected), "only a proof lets a host go ahead")
			})
		})
	}
}

func TestCommitsShrinkAfterOneHasStalledForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const count, size, room = 100, 10 << 10, 4
		broker, stalls := newBrokerDouble(), 0
		broker.answer = func(_ context.Context, c call) error {
			if len(c.messages) <= room {
				return nil
			}
			stalls++
			time.Sleep(time.Minute)
			return jms.RolledBack(errLinkDown)
		}
		broker.enqueue(count, 1)
		host := startListen(t, broker, schemas.Listen{UseTransaction: true, MaxConcurrentExecutions: 16})
		for range count {
			var input ListenInput
			for _, delivery := range host.told().Deliveries {
				input.Outcomes = append(input.Outcomes, publishing(delivery.ID, size, false))
			}
			host.say(input)
			time.Sleep(time.Second)
		}
		require.NoError(t, host.finish())
		assert.Equal(t, 1, stalls)
		assert.Zero(t, len(broker.queue)+len(broker.out))
	})
}
