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
	// ObjectType is the id of the one to generate profiles for.
	ObjectType string
	// DynamicDestination keeps Browse from listing typed destinations, which it otherwise does unasked.
	DynamicDestination bool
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
		BindText(&b.ObjectType, Field{
			ID: "object_type", Label: "Object Type",
			Help: "A listed destination to generate profiles for, with the destination read-only. On Oracle AQ, its payload type sets the destination type.",
		}),
		BindBoolean(&b.DynamicDestination, Field{
			ID: "dynamic_destination", Label: "Dynamic Destination",
			Help: "Do not connect: the destination is given when the operation runs. Without this, Browse lists the destinations of Oracle AQ.",
		}),
	}
}
