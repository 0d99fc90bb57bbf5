package testbed

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJavaBenchMovesExactlyWhatItReports(t *testing.T) {
	t.Parallel()
	broker, err := StartActiveMQ(t.TempDir(), Options{})
	skipOrFail(t, err)
	t.Cleanup(func() { assert.NoError(t, broker.Stop()) })
	bench, err := StartJavaBench(broker)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, bench.Stop()) })

	ctx := t.Context()
	moves := func(count int) Workload { return Workload{Queue: "bench", Count: count, BodySize: 100} }
	moved := func(result BenchResult, err error) int {
		require.NoError(t, err)
		assert.Positive(t, result.Elapsed)
		return result.Messages
	}
	assert.Equal(t, 20, moved(bench.Send(ctx, moves(20))))
	assert.Equal(t, 85, moved(bench.SendBatched(ctx, moves(85), 10)))
	assert.Equal(t, 10, moved(bench.ListenTransacted(ctx, moves(10), 1)))
	assert.Equal(t, 20, moved(bench.ListenTransacted(ctx, moves(20), 4)))
	assert.Equal(t, 30, moved(bench.ListenClientAck(ctx, moves(30))))
	assert.Equal(t, 25, moved(bench.ReceiveBatched(ctx, moves(25), 10)))

	_, err = bench.ListenTransacted(ctx, Workload{Queue: "bench", Count: 20, BodySize: 99}, 1)
	require.ErrorContains(t, err, "100 characters, not 99")

	left, err := bench.Drain(ctx, "bench", 20)
	require.NoError(t, err)
	assert.Equal(t, 20, left)
}
