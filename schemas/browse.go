package schemas

// Browse holds what a design-time Browse is asked. A member left at its zero value means every value.
type Browse struct {
	Operation       Operation
	DestinationType DestinationType
	PayloadSchema   string
	TypedValues     bool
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
	}
}
