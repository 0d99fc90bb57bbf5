package testbed_test

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/test/testbed"
)

// proxied is a proxy whose target is a socket that the test plays the broker on.
type proxied struct {
	*testbed.Proxy
	t      *testing.T
	target net.Listener
}

func newProxied(t *testing.T) proxied {
	target, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, target.Close()) })
	return proxied{testbed.NewProxy(t, target.Addr().String()), t, target}
}

// connect gives the two ends of a new connection, once the proxy relays it.
func (p proxied) connect() (client, broker end) {
	client = p.end(net.Dial("tcp", p.Addr()))
	broker = p.end(p.target.Accept())
	broker.tell(client, "hello")
	return client, broker
}

func (p proxied) end(conn net.Conn, err error) end {
	require.NoError(p.t, err)
	require.NoError(p.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	p.t.Cleanup(func() { assert.NoError(p.t, conn.Close()) })
	return end{conn.(*net.TCPConn), p.t}
}

type end struct {
	*net.TCPConn
	t *testing.T
}

func (e end) say(text string) {
	_, err := io.WriteString(e, text)
	require.NoError(e.t, err)
}

// tell checks that text gets through.
func (e end) tell(other end, text string) {
	e.say(text)
	heard := make([]byte, len(text))
	_, err := io.ReadFull(other, heard)
	require.NoError(e.t, err)
	require.Equal(e.t, text, string(heard))
}

// rest gives all that arrives before the connection ends.
func (e end) rest() string {
	heard, err := io.ReadAll(e)
	require.NoError(e.t, err)
	return string(heard)
}

func TestProxyRelaysToTheEnd(t *testing.T) {
	proxy := newProxied(t)
	client, broker := proxy.connect()
	client.say("last words")
	require.NoError(t, client.CloseWrite())
	assert.Equal(t, "last words", broker.rest())
	broker.say("goodbye")
	require.NoError(t, broker.CloseWrite())
	assert.Equal(t, "goodbye", client.rest())
}

func TestProxySwallowsOneDirectionUntilHealed(t *testing.T) {
	proxy := newProxied(t)
	client, broker := proxy.connect()
	proxy.Swallow()
	client.say("lost")
	<-proxy.Swallowed()
	broker.tell(client, "still heard")

	proxy.Heal()
	client.say("lost too")
	require.NoError(t, client.CloseWrite())
	assert.Empty(t, broker.rest())
	client, broker = proxy.connect()
	client.tell(broker, "healed")
}

func TestProxySwallowsOnceFromAMarkerThatSpansChunks(t *testing.T) {
	proxy := newProxied(t)
	client, broker := proxy.connect()
	proxy.SwallowFrom([]byte("MARK"))
	client.tell(broker, "before MA")
	client.tell(broker, "R")
	client.say("K after")
	require.NoError(t, client.CloseWrite())
	assert.Empty(t, broker.rest())

	client, broker = proxy.connect()
	client.tell(broker, "MARK")
}

func TestProxyCutsBothSides(t *testing.T) {
	proxy := newProxied(t)
	client, broker := proxy.connect()
	proxy.CutAll()
	assert.Empty(t, client.rest())
	assert.Empty(t, broker.rest())

	proxy.connect()
	assert.Equal(t, 2, proxy.Connections())
}

func TestProxyHoldsTheBrokerSideUntilReleased(t *testing.T) {
	proxy := newProxied(t)
	client, broker := proxy.connect()
	proxy.CutClientSide()
	assert.Empty(t, client.rest())
	// This is more than the sockets' buffers hold, so the proxy must still be reading.
	_, err := broker.Write(make([]byte, 64<<20))
	require.NoError(t, err)
	laterClient, laterBroker := proxy.connect()

	proxy.Release()
	_, err = broker.Read(make([]byte, 1))
	require.Error(t, err)
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	laterClient.tell(laterBroker, "unharmed")
}
