package openwire

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/testbed"
)

func (c *consumer) backlog() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.readyBytes
}

// The window was chosen for small messages, and large ones follow.
func TestAConsumerThatIsNotReadHoldsLittleAndStillGetsItsAnswers(t *testing.T) {
	t.Parallel()
	const small, large, largeSize = 10, 120, 1 << 20
	ctx, queue := t.Context(), jms.Destination{Name: testbed.Name(t)}
	broker, problems := schemas.Resolve([]schemas.Provider{Provider()}, schemas.Connection{URL: testbed.ActiveMQFor(t).URL()}.Values())
	require.Empty(t, problems)
	connection, err := broker.Dialer.Dial(ctx, "")
	require.NoError(t, err)
	defer func() { assert.NoError(t, connection.Close(ctx)) }()
	producer, err := connection.NewProducer(ctx)
	require.NoError(t, err)
	publish := func(count, size int) {
		m := &jms.Message{Headers: jms.Headers{Class: jms.BytesMessage, Destination: queue, DeliveryMode: jms.Persistent}, Body: make([]byte, size)}
		for _, receipt := range producer.Send(ctx, slices.Repeat([]*jms.Message{m}, count)) {
			require.NoError(t, receipt.Err)
		}
	}
	take := func(from jms.Consumer, count int) (tags []jms.Tag) {
		for len(tags) < count {
			deliveries, err := from.Receive(ctx)
			require.NoError(t, err)
			for _, delivery := range deliveries {
				tags = append(tags, delivery.Tag)
			}
		}
		return tags
	}
	publish(small, 1)
	publish(large, largeSize)

	opened, err := connection.NewConsumer(ctx, jms.Source{Destination: queue, Transacted: true, Window: small})
	require.NoError(t, err)
	stalled, tags := opened.(*consumer), take(opened, small)
	require.NoError(t, stalled.SetWindow(2000))
	require.Eventually(t, stalled.overfull, time.Minute, time.Millisecond)
	assert.Less(t, stalled.backlog(), maxReadyBytes+2*largeSize)
	require.NoError(t, stalled.Commit(ctx, tags))
	assert.Less(t, stalled.backlog(), large*largeSize*2/3, "waiting for an answer takes in only what is ahead of it")
	require.NoError(t, stalled.Close(ctx, nil))

	next, err := connection.NewConsumer(ctx, jms.Source{Destination: queue, Window: 2000})
	require.NoError(t, err)
	tags = take(next, large)
	assert.Len(t, tags, large, "a reader that has paused goes on")
	assert.NoError(t, next.Ack(ctx, tags))
}
