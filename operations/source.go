package operations

import (
	"cmp"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/jms/selector"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

// durableClientPrefix makes the client id of a durable subscription that was given
// none. Subscriptions on users' brokers are stored under it, so it can never change.
const durableClientPrefix = "jms-connector:"

// sourcePlan is the checked form of the settings that Get and Listen share.
type sourcePlan struct {
	target
	source   jms.Source
	clientID string
	decoder  *profiles.Decoder
}

func planSource(t target, settings schemas.Source, useTransaction bool, problems *schemas.Problems) sourcePlan {
	t.checkDestinationType(settings.DestinationType, problems)
	p := sourcePlan{
		target:   t,
		source:   jms.Source{Destination: t.parseDestination("destination", settings.Destination, true, problems), Transacted: useTransaction},
		clientID: cmp.Or(settings.ClientID, t.Settings.ClientID),
		decoder:  profiles.NewDecoder(settings, problems),
	}
	if p.source.Destination.IsTemporary() {
		problems.Addf("destination", "is temporary, so only the connection that made it can receive from it")
	}
	if strings.TrimSpace(settings.MessageSelector) != "" {
		// The broker gets the text as typed: to it, a reworded selector would be a new durable subscription.
		p.source.Selector = settings.MessageSelector
		_, err := selector.Parse(settings.MessageSelector)
		problems.Check("message_selector", err)
	}
	if settings.DurableSubscription {
		p.source.Subscription = settings.SubscriptionName
		p.clientID = cmp.Or(p.clientID, durableClientPrefix+settings.SubscriptionName)
		if strings.TrimSpace(settings.SubscriptionName) == "" {
			problems.Addf("subscription_name", "is required for a durable subscription")
		}
		if !p.source.Destination.IsZero() && p.source.Destination.Kind != jms.Topic {
			problems.Addf("durable_subscription", "applies only to a topic, and the destination is %s", p.source.Destination)
		}
	}
	able := t.Provider.Capabilities
	t.require("use_transaction", useTransaction, able.Transactions, problems)
	t.require("message_selector", p.source.Selector != "", able.Selectors, problems)
	t.require("durable_subscription", settings.DurableSubscription, able.DurableSubscriptions, problems)
	return p
}

// transient reports whether the broker drops, and does not keep, what the subscriber is slow to take.
func (p *sourcePlan) transient() bool {
	return p.source.Destination.IsTopic() && p.source.Subscription == ""
}
