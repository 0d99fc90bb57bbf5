package openwire

import (
	"cmp"
	"errors"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

// brokerError classifies a Java exception. One that is not a deliberate refusal,
// such as a failure of the broker's store, is ErrUnavailable.
func brokerError(e wire.Exception) *jms.Error {
	name := e.Class[strings.LastIndexByte(e.Class, '.')+1:]
	kind := jms.ErrUnavailable
	switch {
	case strings.HasSuffix(name, "SecurityException"):
		kind = jms.ErrUnauthorized
	case name == "InvalidSelectorException":
		kind = jms.ErrInvalidConfig
	case strings.Contains(e.Class, ".jms."), strings.HasPrefix(name, "Illegal"),
		name == "NumberFormatException", name == "DestinationDoesNotExistException":
		kind = jms.ErrRejected
	}
	inUse := name == "InvalidClientIDException" || kind == jms.ErrRejected && strings.Contains(e.Message, "Durable consumer is in use")
	return &jms.Error{Kind: kind, Code: e.Class, InUse: inUse, Message: "the broker answered " + name + ": " + cmp.Or(e.Message, "no reason given")}
}

// unconfirmed classifies the failure of work that was put on the wire: short of
// a refusal by the broker, nothing shows that it was not done.
func unconfirmed(what string, err error) error {
	if errors.Is(err, jms.ErrUnavailable) {
		return jms.Unconfirmed(what, err)
	}
	return err
}
