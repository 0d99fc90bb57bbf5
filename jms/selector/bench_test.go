package selector

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
)

func BenchmarkMatches(b *testing.B) {
	s, err := Parse("region IN ('eu', 'us') AND sku LIKE 'A-%' AND qty * 2 BETWEEN 1 AND 100 AND JMSPriority > 3")
	require.NoError(b, err)
	m := &jms.Message{Headers: jms.Headers{Priority: 4}, Properties: []jms.Entry{
		{Key: "region", Value: jms.String("eu")}, {Key: "sku", Value: jms.String("A-17")}, {Key: "qty", Value: jms.Int(3)},
	}}
	b.ReportAllocs()
	for b.Loop() {
		if !s.Matches(m) {
			b.Fatal("the message does not match")
		}
	}
}
