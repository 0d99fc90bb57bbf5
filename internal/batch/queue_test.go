package batch_test

import (
	"context"
	"io"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/internal/batch"
)

func TestItemsPileUpToTheLimitAndLeaveTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := batch.NewQueue[int](10)
		go func() {
			for i := range 5 {
				assert.NoError(t, q.Put(t.Context(), i, 4))
			}
			q.Close()
		}()
		for _, want := range [][]int{{0, 1, 2}, {3, 4}} {
			synctest.Wait()
			items, err := q.Take(t.Context())
			require.NoError(t, err)
			assert.Equal(t, want, items)
		}
		_, err := q.Take(t.Context())
		assert.ErrorIs(t, err, io.EOF)
	})
}

func TestWaitsEndWithTheContextOrTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := batch.NewQueue[int](1)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := q.Take(cancelled)
		require.ErrorIs(t, err, context.Canceled)

		require.NoError(t, q.Put(t.Context(), 1, 100), "an empty queue takes an item of any size")
		require.ErrorIs(t, q.Put(cancelled, 2, 1), context.Canceled)

		blocked := make(chan error)
		go func() { blocked <- q.Put(t.Context(), 3, 1) }()
		synctest.Wait()
		q.Close()
		assert.ErrorIs(t, <-blocked, batch.ErrClosed)
	})
}
