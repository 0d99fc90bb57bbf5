package testbed

import "testing"

// AMQPURL gives the connector's url for this broker over AMQP 1.0.
func (b *Artemis) AMQPURL() string { return "amqp://" + b.Addr() }

// QpidPeer gives a Java peer on Qpid JMS, which connects to b anonymously over AMQP 1.0.
// It cannot name a temporary destination, and compresses nothing.
func (b *Artemis) QpidPeer(t testing.TB) *Peer {
	t.Helper()
	return newPeer(t, peerLogin{Address: b.Addr(), AMQP: true})
}
