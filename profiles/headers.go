package profiles

import "github.com/jms-connector/jms-connector/jms"

// header is a document property: a value that travels beside the body.
type header struct {
	id, label      string
	shape          *schema
	sent, received bool
	tracked        bool
}

func headers() []header {
	priority := of("The JMSPriority.", "integer")
	priority.Minimum, priority.Maximum = new(int64(0)), new(int64(jms.MaxPriority))
	modes := []jms.DeliveryMode{jms.Persistent, jms.NonPersistent}
	return []header{
		{id: "correlationId", label: "Correlation ID", shape: of("The JMSCorrelationID.", "string"), sent: true, received: true},
		{id: "messageType", label: "Message Type", shape: of("The JMSType.", "string"), sent: true, received: true},
		{id: "senderId", label: "Sender ID", shape: of("Who sent it; on Solace only.", "string"), sent: true, received: true},
		{id: "messageClass", label: "Message Class", shape: oneOf("The JMS interface.", jms.Classes()), sent: true, received: true},
		{id: "priority", label: "Priority", shape: priority, sent: true, received: true},
		{id: "deliveryMode", label: "Delivery Mode", shape: oneOf("The JMSDeliveryMode.", modes), sent: true, received: true},
		{id: "replyTo", label: "Reply To", shape: of("The JMSReplyTo.", "string"), sent: true, received: true},
		{id: "destination", label: "Destination", shape: of("The JMSDestination.", "string"), sent: true, received: true},
		{id: "timeToLive", label: "Time to Live", shape: of("Milliseconds until the message expires; 0 is never.", "integer"), sent: true},
		{id: "deliveryDelay", label: "Delivery Delay", shape: of("Milliseconds until a consumer can get the message.", "integer"), sent: true},
		{id: "groupId", label: "Group ID", shape: of("The message's group, which arrives as the property JMSXGroupID.", "string"), sent: true},
		{id: "messageId", label: "Message ID", shape: of("The JMSMessageID.", "string"), received: true},
		{id: "timestamp", label: "Timestamp", shape: of("When it was sent, in milliseconds since 1970 UTC.", "integer"), received: true},
		{
			id: "expirationTime", label: "Expiration Time", received: true, tracked: true,
			shape: of("When it expires, in milliseconds since 1970 UTC; 0 is never.", "integer"),
		},
		{id: "redelivered", label: "Redelivered", shape: of("Whether it may have been delivered before.", "boolean"), received: true},
		{id: "deliveryCount", label: "Delivery Count", shape: of("1 on the first delivery.", "integer"), received: true},
	}
}
