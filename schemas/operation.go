package schemas

import "time"

// Operation is one of the connector's actions.
type Operation string

// The operations.
const (
	SendOperation        Operation = "send"
	GetOperation         Operation = "get"
	ListenOperation      Operation = "listen"
	RequestOperation     Operation = "request"
	MoveOperation        Operation = "move"
	UnsubscribeOperation Operation = "unsubscribe"
	XAOperation          Operation = "xa"
)

// Operations lists the operations that a process is built on, and that Browse has profiles for.
func Operations() []Operation { return []Operation{SendOperation, GetOperation, ListenOperation} }

// AllOperations lists every operation.
func AllOperations() []Operation {
	return append(Operations(), RequestOperation, MoveOperation, UnsubscribeOperation, XAOperation)
}

func (o Operation) declaration() (label string, form Form) {
	switch o {
	case SendOperation:
		return "Send", &Send{}
	case GetOperation:
		return "Get", &Get{}
	case ListenOperation:
		return "Listen", &Listen{}
	case RequestOperation:
		return "Request", &Request{}
	case MoveOperation:
		return "Move", &Move{}
	case UnsubscribeOperation:
		return "Unsubscribe", &Unsubscribe{}
	case XAOperation:
		return "XA", &XA{}
	}
	return "", nil
}

// Label names the operation for people.
func (o Operation) Label() string {
	label, _ := o.declaration()
	return label
}

// Fields lists the operation's settings.
func (o Operation) Fields() []Field {
	_, form := o.declaration()
	return FieldsOf(form)
}

// DestinationType is the form of a document, and so of the message that carries it.
type DestinationType string

// The destination types.
const (
	TextType  DestinationType = "text"
	XMLType   DestinationType = "xml"
	MapType   DestinationType = "map"
	BytesType DestinationType = "bytes"
	// StreamType is a StreamMessage, as a JSON array.
	StreamType DestinationType = "stream"
	// OracleXMLType and OracleObjectType exist on Oracle AQ only.
	OracleXMLType    DestinationType = "xmltype"
	OracleObjectType DestinationType = "object"
)

// DestinationTypes lists the types that every provider carries.
func DestinationTypes() []DestinationType {
	return []DestinationType{TextType, XMLType, MapType, BytesType, StreamType}
}

// AllDestinationTypes adds the types of providers with typed destinations.
func AllDestinationTypes() []DestinationType {
	return append(DestinationTypes(), OracleXMLType, OracleObjectType)
}

// NeedsTypedDestination reports whether only a provider with typed destinations carries t.
func (t DestinationType) NeedsTypedDestination() bool {
	return t == OracleXMLType || t == OracleObjectType
}

// IsXML reports whether a document of type t is XML.
func (t DestinationType) IsXML() bool { return t == XMLType || t.NeedsTypedDestination() }

const (
	hourMillis = int64(time.Hour / time.Millisecond)
	yearMillis = 365 * 24 * hourMillis
	maxCount   = 1<<31 - 1
)

func bindDestinationType(member *DestinationType, help string) Binding {
	return BindChoice(member, Field{
		ID: "destination_type", Label: "Destination Type", Importable: true, Help: help,
		Options: []Option{
			{string(TextType), "Text Messages"},
			{string(XMLType), "Text Messages (XML)"},
			{string(MapType), "Map Messages"},
			{string(BytesType), "Byte Messages"},
			{string(StreamType), "Stream Messages"},
			{string(OracleXMLType), "XMLType Messages (Oracle AQ only)"},
			{string(OracleObjectType), "Object Messages (Oracle AQ only)"},
		},
	})
}

func bindPayloadSchema(member *string) Binding {
	return BindText(member, Field{
		ID: "payload_schema", Label: "Payload Schema", Type: Schema, Importable: true,
		Help: "A JSON Schema that every document must fit. It must be whole: no $ref is fetched.",
	})
}

func bindTypedValues(member *bool) Binding {
	return BindBoolean(member, Field{
		ID: "typed_values", Label: "Typed Values", Importable: true,
		Help: "Write maps and properties as arrays of key, type and value, so that they can be sent again with their types.",
	})
}

func bindClientID(member *string) Binding {
	return BindText(member, Field{
		ID: "client_id", Label: "Client ID",
		Help: "The client id of this operation's connection. It beats the connection's own.",
	})
}

func bindUseTransaction(member *bool, help string) Binding {
	return BindBoolean(member, Field{ID: "use_transaction", Label: "Use Transaction", Help: help})
}
