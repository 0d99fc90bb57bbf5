package operations

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPaceFetchesOneHorizonOfWorkAhead(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		concurrency int
		took        time.Duration
		want        int
	}{
		{1, time.Second, 0},
		{1, horizon / 10, 10},
		{8, horizon / 10, 80},
		{1, 0, maxWindow},
	} {
		p := pace{concurrency: c.concurrency}
		for range 2 * maxWindow {
			p.observe(c.took)
		}
		assert.Equal(t, c.want, p.ahead, "%d at once, %v each", c.concurrency, c.took)
	}
}

func TestPaceGrowsByOneAndShrinksAtOnce(t *testing.T) {
	t.Parallel()
	p := pace{concurrency: 1}
	for i := range 50 {
		p.observe(time.Microsecond)
		assert.Equal(t, i+1, p.ahead)
	}
	p.observe(10 * time.Second)
	assert.Zero(t, p.ahead)
}

func TestRedeliveryDelayDoublesUpToAMinute(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		first    time.Duration
		failures int
		want     time.Duration
	}{
		{time.Second, 1, time.Second},
		{time.Second, 2, 2 * time.Second},
		{time.Second, 6, 32 * time.Second},
		{time.Second, 7, time.Minute},
		{time.Millisecond, math.MaxInt32, time.Minute},
		{24 * time.Hour, math.MaxInt32, 24 * time.Hour},
		{0, 5, 0},
	} {
		assert.Equal(t, c.want, redeliveryDelay(c.first, c.failures), "from %v, after %d", c.first, c.failures)
	}
}
