package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/jms-connector/jms-connector/jms"
)

func TestJavaGetsADelayedMessageNoSoonerAndSeesItsGroup(t *testing.T) {
	withEachJavaClient(t, func(t *testing.T, q queue, java javaClient) {
		began := time.Now()
		q.send("--jsonl", "--delivery-delay", "1s", "--group-id", "g1").reading(joinLines(
			`{"body":"next year","deliveryDelay":31536000000}`, `{"body":"soon"}`, `{"body":"now","deliveryDelay":0,"groupId":"g2"}`)).run(t, 0)
		groups := map[string]string{}
		for _, got := range java.Receive(t, q.String(), 2) {
			for _, p := range got.Properties {
				if p.Key == jms.GroupProperty {
					groups[*got.Text] = p.Value
				}
			}
		}
		assert.GreaterOrEqual(t, time.Since(began), time.Second)
		assert.Equal(t, map[string]string{"soon": "g1", "now": "g2"}, groups)
		assert.Empty(t, java.Drain(t, q.String()))
	})
}

func TestASubscriptionIsListedAndDeleted(t *testing.T) {
	t.Parallel()
	q, java := queueWithPeer(t)
	subscriber := q.onTopic("get", "--durable-subscription", "--subscription-name", q.name)
	subscriber.run(t, 0)
	java.Send(t, "topic:"+q.name, javaMessages()[0].sent)
	assert.Equal(t, "topic:"+q.name, browse(t, q, "--destination-filter", q.name).ObjectTypes[1].ID)
	q.onBroker("unsubscribe", "--subscription-name", q.name).run(t, 0)
	assert.Empty(t, subscriber.run(t, 0).stdout)
}
