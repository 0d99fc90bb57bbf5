package dialing

import (
	"crypto/tls"
	"errors"
	"net"
	"slices"

	"github.com/jms-connector/jms-connector/jms"
)

// The alerts by which a broker refuses a handshake, from RFC 8446, section 6. One that is only going down sends none of them.
var (
	// handshakeFailure is also the answer to a missing client certificate under TLS 1.2.
	handshakeFailure tls.AlertError = 40
	// These are bad, unsupported, revoked, expired and unknown certificate, unknown authority, access denied, and certificate required.
	certificateAlerts = []tls.AlertError{42, 43, 44, 45, 46, 48, 49, 116}
	// These are protocol version and insufficient security.
	protocolAlerts = []tls.AlertError{70, 71}
)

// RefusalBy gives the ErrUnauthorized that a broker's alert means, or nil if another try may fare better.
func RefusalBy(alert tls.AlertError, cause error) error {
	var why string
	switch {
	case alert == handshakeFailure:
		why = "the broker has no cipher suite in common with this client, or needs a client certificate in key_store that it trusts"
	case slices.Contains(certificateAlerts, alert):
		why = "the broker needs a client certificate in key_store that it trusts"
	case slices.Contains(protocolAlerts, alert):
		why = "the broker takes none of the TLS versions and cipher suites that this client offers"
	default:
		return nil
	}
	return jms.Because(jms.ErrUnauthorized, why, cause)
}

// Refusal gives the ErrUnauthorized that a failure of crypto/tls means, or nil if neither side refused the other.
func Refusal(cause error) error {
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](cause); unverified {
		return jms.Because(jms.ErrUnauthorized, "the broker's certificate is refused", cause)
	}
	return RefusalBy(alertIn(cause), cause)
}

// alertIn gives the refusing alert that the peer sent, or 0. It goes by the text, as crypto/tls does not export that error's type.
func alertIn(err error) tls.AlertError {
	if remote, ok := errors.AsType[*net.OpError](err); ok && remote.Op == "remote error" {
		for _, alert := range slices.Concat(certificateAlerts, protocolAlerts, []tls.AlertError{handshakeFailure}) {
			if remote.Err.Error() == alert.Error() {
				return alert
			}
		}
	}
	return 0
}

// isRefusal tells Refusal's ErrUnauthorized from a broker's answer to a login, which has a code.
func isRefusal(err error) bool {
	flat := jms.Classify(err)
	return flat.Kind == jms.ErrUnauthorized && flat.Code == ""
}
