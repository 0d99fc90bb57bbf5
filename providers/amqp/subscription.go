package amqp

import (
	"context"
	"crypto/rand"
	"strings"

	goamqp "github.com/Azure/go-amqp"

	"github.com/jms-connector/jms-connector/jms"
)

// subscription describes a durable subscription's link as the JMS mapping does, so that Java clients find the same one.
func (c *connection) subscription(name string) (goamqp.ReceiverOptions, error) {
	options := goamqp.ReceiverOptions{Name: name, SourceDurability: goamqp.DurabilityUnsettledState, SourceExpiryPolicy: goamqp.ExpiryPolicyNever}
	switch {
	case strings.Contains(name, "|"):
		return options, jms.Errorf(jms.ErrInvalidConfig, "over AMQP a subscription's name ends at a |, so it cannot be %q", name)
	case !c.shared:
	case !c.socket.amender.offers(sharedSubscriptions):
		return options, c.lacks("shared subscriptions")
	default:
		options.Name += "|global" + rand.Text()
		options.SourceCapabilities = []string{"shared", "global"}
	}
	return options, nil
}

// Unsubscribe makes connection a jms.Unsubscriber. It attaches to the subscription by name alone, and closes the link.
func (c *connection) Unsubscribe(ctx context.Context, name string) error {
	options, err := c.subscription(name)
	if err != nil {
		return err
	}
	if c.dialect.rabbitMQ {
		return c.lacks("durable subscriptions")
	}
	options.DesiredCapabilities = options.SourceCapabilities
	visit := func(keep bool) error {
		in, err := c.attachReceiver(ctx, "", &tap{sourceless: true, durable: keep}, options)
		if err != nil {
			return err
		}
		return in.close(ctx)
	}
	if err := visit(false); err != nil {
		return err
	}
	// Artemis keeps a shared subscription that has consumers, and does not say so.
	switch err := visit(true); {
	case err == nil:
		return jms.InUsef("the broker has kept the subscription %q, as it does while there are consumers", name)
	case isNotFound(err):
		return nil
	default:
		return jms.Unconfirmed("the end of the subscription", err)
	}
}
