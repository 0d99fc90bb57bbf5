package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

// deadAddress refuses connections. It is the near end of a connection that the test keeps open, so nobody else can listen there.
func deadAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	holder, err := dialer.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, errors.Join(holder.Close(), listener.Close())) })
	return holder.LocalAddr().String()
}

// tlsFront relays TLS on loopback to target. Its self-signed certificate is for 127.0.0.1, and not for localhost.
func tlsFront(t *testing.T, target string) (address, certificateFile string) {
	t.Helper()
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: lender.TLS.Certificates})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	go func() {
		for front, err := listener.Accept(); err == nil; front, err = listener.Accept() {
			go relay(front, target)
		}
	}()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	return listener.Addr().String(), fileWith(t, string(certificate))
}

// relay drops its errors, which the client sees as a broken link.
func relay(front net.Conn, target string) {
	back, err := net.Dial("tcp", target)
	if err != nil {
		_ = front.Close()
		return
	}
	forward := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go forward(back, front)
	forward(front, back)
}
