package schemas

// Unsubscribe holds the settings of the Unsubscribe operation.
type Unsubscribe struct {
	SubscriptionName string
	ClientID         string
}

// Values makes Unsubscribe a Settings.
func (u Unsubscribe) Values() Values { return Encode(&u) }

// Bindings makes Unsubscribe a Form.
func (u *Unsubscribe) Bindings() []Binding {
	return []Binding{
		BindText(&u.SubscriptionName, Field{
			ID: "subscription_name", Label: "Subscription Name", Required: true,
			Help: "The durable subscription to delete, with the messages that it holds.",
		}),
		bindClientID(&u.ClientID),
	}
}
