//go:build cgo && (linux || darwin)

package solace

import (
	"errors"
	"fmt"

	"solace.dev/go/messaging/pkg/solace/subcode"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/solace/ccsmp"
)

// errNoLibrary is nil: this build has Solace's native library.
var errNoLibrary error

var errClosed = jms.Errorf(jms.ErrUnavailable, "the connection is closed")

// classify gives the library's failure its kind. Any other error, and nil, stays as it is.
func classify(err error) error {
	native, ok := errors.AsType[*ccsmp.Error](err)
	if !ok {
		return err
	}
	classified := &jms.Error{Kind: kindOf(native), Code: native.Name, Message: native.Text}
	if native.Response != 0 {
		classified.Message = fmt.Sprintf("the broker answered %d: %s", native.Response, native.Text)
	}
	if native.Subcode == subcode.QueueNotFound || native.Subcode == subcode.UnknownQueueName || native.Subcode == subcode.UnknownTeName {
		classified.Message += "; create it on the broker, or set dynamic_durables"
	}
	return classified
}

func kindOf(native *ccsmp.Error) jms.Kind {
	if native.RolledBack {
		return jms.ErrRolledBack
	}
	switch native.Subcode {
	case subcode.LoginFailure, subcode.ClientAclDenied, subcode.SubscriptionAclDenied, subcode.PublishAclDenied, subcode.PermissionNotAllowed,
		subcode.MsgVpnNotAllowed, subcode.ClientUsernameIsShutdown, subcode.DynamicClientsNotAllowed, subcode.BasicAuthenticationIsShutdown,
		subcode.ClientCertificateAuthenticationIsShutdown, subcode.KerberosAuthenticationIsShutdown, subcode.UntrustedClientCertificate,
		subcode.ClientCertificateDateInvalid:
		return jms.ErrUnauthorized
	case subcode.MessageTooLarge, subcode.MaxTotalMsgsizeExceeded:
		return jms.ErrTooLarge
	case subcode.ParamOutOfRange, subcode.ParamConflict, subcode.InvalidSelector, subcode.InvalidTopicSyntax, subcode.ClientNameInvalid,
		subcode.FailedLoadingTruststore, subcode.FailedLoadingCertificateAndKey:
		return jms.ErrInvalidConfig
	case subcode.LibraryNotLoaded, subcode.AdAppAckFailedNotSupported, subcode.CompressedSslNotSupported, subcode.SelectorsNotSupportedOnPartitionedQueue:
		return jms.ErrUnsupported
	case subcode.MsgVpnUnavailable, subcode.ServiceUnavailable, subcode.ReplicationIsStandby, subcode.TooManyClients:
		return jms.ErrUnavailable
	default:
		if native.Response != 0 {
			return jms.ErrRejected
		}
		return jms.ErrUnavailable
	}
}
