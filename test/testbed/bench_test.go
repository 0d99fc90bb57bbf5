package testbed

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/schemas"
)

func TestJavaBenchMovesExactlyWhatItReports(t *testing.T) {
	t.Parallel()
	broker, err := StartActiveMQ(t.TempDir(), Options{})
	skipOrFail(t, err)
	t.Cleanup(func() { assert.NoError(t, broker.Stop()) })
	bench, err := StartJavaBench()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, bench.Stop()) })

	client := OpenWireClient(broker.Addr())
	w := Workload{Queue: "bench", Payload: Payload{Type: schemas.TextType, Text: Text{Unit: "x", Repeats: 100}, Properties: 2}}
	moves := func(style JavaStyle, count int) BenchResult {
		w.Count = count
		result, err := bench.Run(t.Context(), client, style, w)
		require.NoError(t, err)
		assert.Positive(t, result.Elapsed)
		assert.Equal(t, count, result.Messages, "%+v", style)
		return result
	}
	assert.Len(t, moves(JavaStyle{Work: JavaLone}, 3).Latencies, 3)
	moves(JavaStyle{Work: JavaSend}, 20)
	moves(JavaStyle{Work: JavaSend, BatchSize: 10}, 85)
	moves(JavaStyle{Work: JavaListen, BatchSize: 1, Consumers: 4}, 20)
	moves(JavaStyle{Work: JavaListen, Consumers: 1}, 30)
	moves(JavaStyle{Work: JavaReceive}, 10)
	moves(JavaStyle{Work: JavaReceive, BatchSize: 10}, 25)

	shorter := w
	shorter.Payload.Text.Repeats = 99
	_, err = bench.Run(t.Context(), client, JavaStyle{Work: JavaReceive, BatchSize: 1}, shorter)
	require.ErrorContains(t, err, "100 characters, not 99")

	moves(JavaStyle{Work: JavaDrain}, 20)
	moves(JavaStyle{Work: JavaDrain}, 0)
}
