package schemas

// Source holds the settings that Get and Listen share.
type Source struct {
	Destination         string
	DestinationType     DestinationType
	PayloadSchema       string
	TypedValues         bool
	MessageSelector     string
	DurableSubscription bool
	SubscriptionName    string
	ClientID            string
}

func (s *Source) bindings() []Binding {
	return append([]Binding{
		BindText(&s.Destination, Field{
			ID: "destination", Label: "Destination", Required: true, Importable: true, Overridable: true,
			Help: "Where to receive from: queue:NAME or topic:NAME. For Listen, temp-queue: or temp-topic: with no name makes a new one.",
		}),
		bindDestinationType(&s.DestinationType, "The form that messages must have. Without it, each is taken as it is."),
		bindPayloadSchema(&s.PayloadSchema),
		bindTypedValues(&s.TypedValues),
	}, bindChoiceOfMessages(&s.MessageSelector, &s.DurableSubscription, &s.SubscriptionName, &s.ClientID)...)
}

func bindChoiceOfMessages(selector *string, durable *bool, subscription, clientID *string) []Binding {
	return []Binding{
		BindText(selector, Field{
			ID: "message_selector", Label: "Message Selector",
			Help: "Receive only the messages whose headers and properties match, such as: amount > 100.",
		}),
		BindBoolean(durable, Field{
			ID: "durable_subscription", Label: "Durable Subscription",
			Help: "Have the broker keep a topic's messages while nobody is receiving.",
		}),
		BindText(subscription, Field{
			ID: "subscription_name", Label: "Subscription Name", VisibleWhen: when("durable_subscription", "true"),
			Help: "The name of the durable subscription. Changing its topic or selector discards the messages that it holds.",
		}),
		bindClientID(clientID),
	}
}
