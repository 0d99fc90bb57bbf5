package wire

import "errors"

// Header starts every command but FormatInfo.
type Header struct {
	CommandID        int32
	ResponseRequired bool
}

// RequestResponse makes the broker answer with a Response that carries id.
func (h *Header) RequestResponse(id int32) { *h = Header{CommandID: id, ResponseRequired: true} }

func (h *Header) header(c *codec) {
	c.int32(&h.CommandID)
	c.bool(&h.ResponseRequired)
}

// FormatInfo is the first frame in each direction. ActiveMQ calls it WireFormatInfo.
type FormatInfo struct {
	Version int32
	// Options is an encoded map; see AppendMap.
	Options []byte
}

func (*FormatInfo) typeCode() uint8 { return typeFormatInfo }
func (v *FormatInfo) fields(c *codec) {
	const magic = "ActiveMQ"
	if !c.reading {
		c.buf = append(c.buf, magic...)
	} else if string(c.take(len(magic))) != magic {
		c.fail(errors.New("the greeting is not ActiveMQ's"))
	}
	c.int32(&v.Version)
	c.bytes(&v.Options)
}

// ConnectionInfo logs in.
type ConnectionInfo struct {
	Header
	ID                           ConnectionID
	ClientID, Username, Password string
}

func (*ConnectionInfo) typeCode() uint8 { return typeConnectionInfo }
func (v *ConnectionInfo) fields(c *codec) {
	v.header(c)
	nested(c, &v.ID)
	c.string(&v.ClientID)
	c.string(&v.Password)
	c.string(&v.Username)
	c.skipArray() // broker path
	// Master connector, manageable, client master, fault tolerant and failover reconnect. With the last
	// set, the broker would confirm and drop a message that it takes for a repeat.
	c.skipFlags(5)
	c.skipString() // client IP
}

// SessionInfo opens a session.
type SessionInfo struct {
	Header
	ID SessionID
}

func (*SessionInfo) typeCode() uint8 { return typeSessionInfo }
func (v *SessionInfo) fields(c *codec) {
	v.header(c)
	nested(c, &v.ID)
}

// DestinationInfo creates a destination.
type DestinationInfo struct {
	Header
	Connection  ConnectionID
	Destination Destination
}

func (*DestinationInfo) typeCode() uint8 { return typeDestinationInfo }
func (v *DestinationInfo) fields(c *codec) {
	v.header(c)
	nested(c, &v.Connection)
	c.destination(&v.Destination)
	c.uint8(new(uint8)) // operation: add
	c.skipInt64()       // timeout
	c.skipArray()       // broker path
}

// TransactionAction is the step that a TransactionInfo asks for.
type TransactionAction uint8

// The steps of a local transaction.
const (
	Begin    TransactionAction = 0
	Commit   TransactionAction = 2
	Rollback TransactionAction = 4
)

// TransactionInfo begins or ends a transaction.
type TransactionInfo struct {
	Header
	Connection ConnectionID
	// ID is a *TransactionID or an *XID.
	ID     Object
	Action TransactionAction
}

func (*TransactionInfo) typeCode() uint8 { return typeTransactionInfo }
func (v *TransactionInfo) fields(c *codec) {
	v.header(c)
	nested(c, &v.Connection)
	c.object(&v.ID)
	c.uint8((*uint8)(&v.Action))
}

// The values of RemoveInfo.LastDelivered that name no message.
const (
	// NoneDelivered leaves every delivery count as it is.
	NoneDelivered = -1
	// AllDelivered raises the delivery count of every unsettled message.
	AllDelivered = -2
)

// RemoveInfo closes a connection, session, producer or consumer.
type RemoveInfo struct {
	Header
	ID Object
	// LastDelivered is the BrokerSequence of the last unsettled message whose delivery count is to rise.
	LastDelivered int64
}

func (*RemoveInfo) typeCode() uint8 { return typeRemoveInfo }
func (v *RemoveInfo) fields(c *codec) {
	v.header(c)
	c.object(&v.ID)
	c.int64(&v.LastDelivered)
}

// KeepAliveInfo shows that an idle link is alive.
type KeepAliveInfo struct{ Header }

func (*KeepAliveInfo) typeCode() uint8   { return typeKeepAliveInfo }
func (v *KeepAliveInfo) fields(c *codec) { v.header(c) }

// ShutdownInfo announces that its sender is closing the socket.
type ShutdownInfo struct{ Header }

func (*ShutdownInfo) typeCode() uint8   { return typeShutdownInfo }
func (v *ShutdownInfo) fields(c *codec) { v.header(c) }

// Flush does nothing. The broker serves a connection's commands in turn, so the
// Response to a Flush shows that all before it have been served.
type Flush struct{ Header }

func (*Flush) typeCode() uint8   { return typeFlush }
func (v *Flush) fields(c *codec) { v.header(c) }

// Exception is a Java exception, without its stack.
type Exception struct{ Class, Message string }

func (c *codec) exception(e *Exception) {
	if c.flag(*e != Exception{}) {
		c.string(&e.Class)
		c.string(&e.Message)
	}
}

// Response answers the command whose id is CorrelationID.
type Response struct {
	Header
	CorrelationID int32
	// Exception is nil on success.
	Exception *Exception
}

func (v *Response) typeCode() uint8 {
	if v.Exception != nil {
		return typeExceptionResponse
	}
	return typeResponse
}

func (v *Response) fields(c *codec) {
	v.header(c)
	c.int32(&v.CorrelationID)
	if v.Exception != nil {
		c.exception(v.Exception)
	}
}

// ConnectionError reports the failure of a command that asked for no Response.
type ConnectionError struct {
	Header
	Exception Exception
}

func (*ConnectionError) typeCode() uint8 { return typeConnectionError }
func (v *ConnectionError) fields(c *codec) {
	v.header(c)
	c.exception(&v.Exception)
	c.skipObject() // connection id
}

// BrokerID names a broker.
type BrokerID struct{ Value string }

func (*BrokerID) typeCode() uint8    { return typeBrokerID }
func (id *BrokerID) fields(c *codec) { c.name(&id.Value) }

// BrokerInfo is how a broker introduces itself.
type BrokerInfo struct {
	Header
	ID BrokerID
}

func (*BrokerInfo) typeCode() uint8 { return typeBrokerInfo }
func (v *BrokerInfo) fields(c *codec) {
	v.header(c)
	nested(c, &v.ID)
	c.skipString() // URL
	c.skipArray()  // peers
	c.skipString() // name
	c.skipFlags(5) // slave, master, fault tolerant, duplex, network
	c.skipInt64()  // connection id
	c.skipString() // upload URL
	c.skipString() // network properties
}
