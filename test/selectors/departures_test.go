package selectors_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/jms/selector"
)

// These tests pin what docs/selectors.md says of ActiveMQ.

var probe = messageWith(
	jms.Entry{Key: "byte", Value: jms.Byte(7)},
	jms.Entry{Key: "short", Value: jms.Short(7)},
	jms.Entry{Key: "int", Value: jms.Int(7)},
	jms.Entry{Key: "float", Value: jms.Float(1 << 24)},
	jms.Entry{Key: "double", Value: jms.Double(1 << 24)},
	jms.Entry{Key: "nan", Value: jms.Double(math.NaN())},
	jms.Entry{Key: "a", Value: jms.String("a")},
	jms.Entry{Key: "b", Value: jms.String("b")},
	jms.Entry{Key: "path", Value: jms.String(`x\y\`)},
	jms.Entry{Key: "price", Value: jms.String("x€")},
)

// outcome is what becomes of a selector and the probe.
type outcome string

const (
	matched   outcome = "matched"
	unmatched outcome = "unmatched"
	refused   outcome = "the selector is refused"
	sendFails outcome = "the send fails"
)

func ourOutcome(text string) outcome {
	parsed, err := selector.Parse(text)
	switch {
	case err != nil:
		return refused
	case parsed.Matches(&probe):
		return matched
	default:
		return unmatched
	}
}

func brokerOutcome(t *testing.T, text string) outcome {
	// Only on a queue does the broker say that the selector is why it refuses a consumer.
	if _, err := newDestination(t, jms.Queue).open(text); err != nil {
		require.ErrorIs(t, err, jms.ErrInvalidConfig)
		return refused
	}
	topic := newDestination(t, jms.Topic)
	consumer := topic.subscribe(text)
	if err := topic.trySend(probe); err != nil {
		t.Log(err)
		return sendFails
	}
	topic.sendSentinel()
	if len(topic.receiveUntilSentinel(consumer)) == 0 {
		return unmatched
	}
	return matched
}

func TestWhereActiveMQDepartsFromTheSpecification(t *testing.T) {
	for _, c := range []struct {
		name, text     string
		ours, activeMQ outcome
	}{
		{"NOT binds tighter than =", "NOT int = 8", matched, unmatched},
		{"NOT binds tighter than >", "NOT int > 8", matched, refused},
		{"NULL on the right of <>", "int <> missing", unmatched, matched},
		{"NULL on the right of =", "NOT (int = missing)", unmatched, matched},
		{"NULL equals NULL", "missing = absent", unmatched, matched},
		{"unlike types are unequal", "a <> 1", unmatched, matched},
		{"strings are ordered", "a < b", unmatched, matched},
		{"strings are joined", "a + b = a + b", unmatched, matched},
		{"a short on the right", "7 = short", matched, unmatched},
		{"a byte on the right", "short = byte", matched, unmatched},
		{"integer division", "int / 2 = 3", matched, unmatched},
		{"float arithmetic is in double", "float + 1 = 16777216", matched, unmatched},
		{"L is ignored", "int * 1000000000L = 7000000000", matched, unmatched},
		{"NaN is the greatest number", "nan > 0", unmatched, matched},
		{"negative zero", "-0.0 = 0.0", matched, unmatched},
		{"-- begins a comment", "int --1\n = 7", unmatched, matched},
		{"an escaped escape beyond Latin-1", "price LIKE 'x€€' ESCAPE '€'", matched, unmatched},
		{"JMSXGroupSeq is never NULL", "JMSXGroupSeq IS NULL", matched, unmatched},

		{"arithmetic on a string", "a * 2 > 1", unmatched, sendFails},
		{"a negated short", "-short = -7", matched, sendFails},
		{"a double against a float", "double = float", matched, sendFails},

		{"a name beyond ASCII", "größe IS NULL", matched, refused},
		{"xpath as a name", "xpath IS NULL", matched, refused},
		{"the F suffix", "int = 7f", matched, refused},
		{"the D suffix", "int = 7d", matched, refused},
		{"L on zero", "int > 0L", matched, refused},
		{"L on hexadecimal", "int = 0x7L", matched, refused},
		{"L on octal", "int = 07L", matched, refused},
		{"underscores", "int < 1_000", matched, refused},
		{"binary", "int = 0b111", matched, refused},
		{"a hexadecimal fraction", "int = 0x7p0", matched, refused},

		{"remainder", "int % 2 = 1", refused, matched},
		{"functions", "REGEX('^a', a)", refused, matched},
		{"XPATH", "NOT XPATH '/a'", refused, matched},
		{"comments", "int /* seven */ = 7", refused, matched},
		{"IS NULL on an expression", "missing + 1 IS NULL", refused, matched},
		{"JMSDestination", "JMSDestination LIKE 'topic://%'", unmatched, matched},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.ours, ourOutcome(c.text), "ours")
			assert.Equal(t, c.activeMQ, brokerOutcome(t, c.text), "ActiveMQ's")
		})
	}
}

func TestWhereTheSpecificationIsSilentWeFollowActiveMQ(t *testing.T) {
	for _, c := range []struct {
		text string
		want outcome
	}{
		{"int / 0 > 1e308", matched},
		{"-int / 0 < -1e308", matched},
		{"int NOT IN ('7')", unmatched},
		{"NOT (int IN ('7'))", unmatched},
		{"int NOT LIKE '7'", matched},
		{"NOT int", matched},
		{`path LIKE 'x\y\' ESCAPE '\'`, matched},
		{"0xFFFFFFFF = 4294967295", matched},
	} {
		t.Run(c.text, func(t *testing.T) {
			assert.Equal(t, c.want, ourOutcome(c.text), "ours")
			assert.Equal(t, c.want, brokerOutcome(t, c.text), "ActiveMQ's")
		})
	}
}

// The broker may load a further page while the first is not full, so how far it
// sees past 200 depends on timing. The match that it must miss is five pages deep.
func TestOnAQueueASelectorMissesAMatchPagesDeep(t *testing.T) {
	const depth = 1000
	queue := newDestination(t, jms.Queue)
	for position := int32(1); position <= depth; position++ {
		queue.send(messageWith(jms.Entry{Key: "position", Value: jms.Int(position)}))
	}

	lastOnPage, err := queue.open("position = 200")
	require.NoError(t, err)
	deliveries, err := lastOnPage.Receive(queue.ctx)
	require.NoError(t, err)
	require.Len(t, deliveries, 1)
	require.NoError(t, lastOnPage.Close(queue.ctx, nil))

	pastPage, err := queue.connection.NewConsumer(queue.ctx, jms.Source{Destination: queue.name, Selector: "position = 1000"})
	require.NoError(t, err)
	deliveries, err = pastPage.Poll(queue.ctx)
	require.NoError(t, err)
	assert.Empty(t, deliveries)
}
