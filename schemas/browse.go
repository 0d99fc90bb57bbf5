package schemas

// Browse holds what a design-time Browse is asked. A member left at its zero value means every value.
type Browse struct {
	Operation       Operation
	DestinationType DestinationType
	PayloadSchema   string
	TypedValues     bool
	// Either of these makes Browse connect.
	ListDestinations  bool
	DestinationFilter string
}

// Values makes Browse a Settings.
func (b Browse) Values() Values { return Encode(&b) }

// Bindings makes Browse a Form.
func (b *Browse) Bindings() []Binding {
	var operations []Option
	for _, operation := range Operations() {
		operations = append(operations, Option{Value: string(operation), Label: operation.Label()})
	}
	return []Binding{
		BindChoice(&b.Operation, Field{
			ID: "operation", Label: "Operation", Options: operations,
			Help: "The operation to generate profiles for. Without it, all of them.",
		}),
		bindDestinationType(&b.DestinationType, "The form of document to generate profiles for. Without it, all of them."),
		bindPayloadSchema(&b.PayloadSchema),
		bindTypedValues(&b.TypedValues),
		BindBoolean(&b.ListDestinations, Field{
			ID: "list_destinations", Label: "List Destinations", Help: "Connect, and add the broker's queues and topics to the object types.",
		}),
		BindText(&b.DestinationFilter, Field{
			ID: "destination_filter", Label: "Destination Filter",
			Help: "List the destinations whose names have this text, or fit it if it has * or ?. Letter case is ignored.",
		}),
	}
}
