package openwire

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/test/testbed"
)

// Left to itself, Artemis lets in both of about one such pair in six.
func TestOfTwoLoginsAtOnceArtemisLetsOneHaveTheClientID(t *testing.T) {
	c, _, _ := onArtemis(t)
	options := c.link.options
	for range 40 {
		options.clientID = testbed.Name(t)
		var links [2]*link
		var failures [2]error
		var logins sync.WaitGroup
		for i := range links {
			logins.Go(func() { links[i], failures[i] = dialLink(c.ctx, options) })
		}
		logins.Wait()
		c.True((failures[0] == nil) != (failures[1] == nil), "%v", failures)
		for i, l := range links {
			if l == nil {
				c.True(jms.IsInUse(failures[i]), "%v", failures[i])
			} else {
				c.NoError(l.close(c.ctx))
			}
		}
	}
}

func TestALoginThatDiedInItsTurnKeepsNobodyOut(t *testing.T) {
	c, _, _ := onArtemis(t)
	options := c.link.options
	options.clientID, options.connectTimeout = testbed.Name(t), time.Minute
	c.NoError(c.link.takeTurn(c.ctx, turnOf(options.clientID)))
	c.link.abandon(errors.New("the test cut it"))

	l, err := dialLink(c.ctx, options)
	c.NoError(err)
	c.NoError(l.close(c.ctx))
}
