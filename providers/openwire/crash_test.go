package openwire

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/test/testbed"
)

type mortalBroker interface {
	URL() string
	Kill() error
	Restart() error
}

// Each part prepares for the one crash, and gives its check for afterwards.
func TestWhatTheBrokerConfirmedSurvivesItsCrash(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) mortalBroker{
		"classic": func(t *testing.T) mortalBroker { return testbed.OwnActiveMQ(t) },
		"artemis": func(t *testing.T) mortalBroker { return testbed.OwnArtemis(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broker := start(t)
			c := dialURL(t, broker.URL())
			unprepared := dialURL(t, broker.URL()).busyBranch()
			checks := []func(*client){c.prepareBranches(), c.settleAndSend(), c.sendDelayed()}
			c.NoError(broker.Kill())
			_, err := unprepared.Prepare(c.ctx)
			c.ErrorIs(err, jms.ErrRolledBack)
			c.NoError(broker.Restart())

			c = dialURL(t, broker.URL())
			for _, check := range checks {
				check(c)
			}
			c.requireUndone(unprepared)
		})
	}
}

func (c *client) settleAndSend() (check func(*client)) {
	settled, committed, sent := c.queue(""), c.queue(""), c.queue("")
	large := strings.Repeat("x", 2<<20) // Artemis gives it a file of its own, outside the journal.
	c.send(texts(settled, "committed", "held", "acknowledged"))
	from := c.consume(settled)
	_, tags := c.take(from, 3)
	c.NoError(from.Ack(c.ctx, tags[2:]))
	c.NoError(from.Commit(c.ctx, tags[:1]))
	c.commit(texts(committed, "a", large, "b"))
	c.send(texts(sent, large, "c"))
	return func(c *client) {
		c.Equal([]string{"held"}, c.remaining(settled))
		c.True(slices.Equal([]string{"a", large, "b"}, c.remaining(committed)))
		c.True(slices.Equal([]string{large, "c"}, c.remaining(sent)))
	}
}

func (c *client) sendDelayed() (check func(*client)) {
	later := texts(c.queue(""), "later")
	later[0].DeliveryDelay = time.Second
	c.send(later)
	return func(c *client) {
		came, _ := c.take(c.consume(later[0].Destination), 1)
		c.Equal([]string{"later"}, textsOf(came))
	}
}

func (c *client) prepareBranches() (check func(*client)) {
	prepared := func() busyBranch {
		b := c.busyBranch()
		_, err := b.Prepare(c.ctx)
		c.NoError(err)
		return b
	}
	committed, rolledBack := prepared(), prepared()
	return func(c *client) {
		all, err := c.Destinations(c.ctx)
		c.NoError(err)
		c.Contains(all, committed.in, "a destination is listed after a restart")
		ids, err := c.Recover(c.ctx)
		c.NoError(err)
		c.ElementsMatch([]jms.XID{committed.id, rolledBack.id}, ids)
		c.Equal([]string{"stays"}, c.peekTexts(committed.in, ""))
		c.Empty(c.peekTexts(committed.out, ""))

		c.NoError(c.CommitPrepared(c.ctx, committed.id))
		c.NoError(c.RollBackPrepared(c.ctx, rolledBack.id))
		ids, err = c.Recover(c.ctx)
		c.NoError(err)
		c.Empty(ids)
		c.Equal([]string{"stays"}, c.remaining(committed.in))
		c.Equal([]string{"out"}, c.remaining(committed.out))
		c.requireUndone(rolledBack)
	}
}
