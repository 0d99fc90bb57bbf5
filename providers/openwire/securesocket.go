package openwire

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jms-connector/jms-connector/jms"
)

// secureSocket is a TLS client that can say why its handshake failed.
type secureSocket struct {
	*tls.Conn
	identity *tls.Certificate
	// asked says that the broker asked for a client certificate, and unfit why identity was not one that it would take.
	asked bool
	unfit error
}

func newSecureSocket(raw net.Conn, options linkOptions) *secureSocket {
	s := &secureSocket{identity: options.stores.Identity}
	name, _, _ := net.SplitHostPort(options.host.Address)
	config := options.stores.Config(name)
	config.GetClientCertificate = s.chooseCertificate
	s.Conn = tls.Client(raw, config)
	return s
}

// chooseCertificate withholds an unfit one, as Go and Java do, since the broker may do without.
func (s *secureSocket) chooseCertificate(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	s.asked = true
	if s.identity != nil {
		if s.unfit = request.SupportsCertificate(s.identity); s.unfit == nil {
			return s.identity, nil
		}
	}
	return &tls.Certificate{}, nil
}

// explain classifies a failure before the broker's greeting. Only a verdict on a certificate is
// ErrUnauthorized: a link that merely broke, as when the broker goes down, is worth another try.
func (s *secureSocket) explain(cause error) error {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](cause)
	_, notTLS := errors.AsType[tls.RecordHeaderError](cause)
	switch {
	case unverified:
		return jms.Because(jms.ErrUnauthorized, "the broker's certificate is refused", cause)
	case s.asked && isCertificateAlert(cause):
		return jms.Because(jms.ErrUnauthorized, s.clientCertificateFault(), cause)
	case notTLS:
		return jms.Because(jms.ErrUnavailable, "this port does not speak TLS, so it may need activemq://", cause)
	case s.asked && (s.identity == nil || s.unfit != nil):
		return jms.Because(jms.ErrUnavailable, "the link broke, perhaps because "+s.clientCertificateFault(), cause)
	case !s.ConnectionState().HandshakeComplete:
		return jms.Because(jms.ErrUnavailable, "the TLS handshake failed", cause)
	}
	return jms.Because(jms.ErrUnavailable, "no OpenWire greeting came after the TLS handshake", cause)
}

func (s *secureSocket) clientCertificateFault() string {
	if s.identity == nil {
		return "the broker needs a client certificate, and key_store is not set"
	}
	leaf := s.identity.Leaf
	fault := fmt.Sprintf("the broker refuses the client certificate %q in key_store, issued by %q and valid from %s to %s",
		leaf.Subject, leaf.Issuer, leaf.NotBefore.Format(time.RFC3339), leaf.NotAfter.Format(time.RFC3339))
	if s.unfit != nil {
		fault += " (" + s.unfit.Error() + ")"
	}
	return fault
}

// isCertificateAlert goes by the text, as crypto/tls does not export the type of an alert from the peer.
// Under TLS 1.2, "handshake failure" is the standard answer to a missing certificate.
func isCertificateAlert(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	if !ok || alert.Op != "remote error" {
		return false
	}
	text := alert.Err.Error()
	return strings.Contains(text, "certificate") || strings.Contains(text, "handshake failure") || strings.Contains(text, "access denied")
}

// isCertificateRefusal tells explain's ErrUnauthorized from a broker's, which has the exception's class as its code.
func isCertificateRefusal(err error) bool {
	flat := jms.Classify(err)
	return flat.Kind == jms.ErrUnauthorized && flat.Code == ""
}
