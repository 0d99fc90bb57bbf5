package selector

import "github.com/jms-connector/jms-connector/jms"

// header is an identifier that reads a message's header instead of a property.
type header struct {
	name       string
	staticType staticType
	read       func(*jms.Message) jms.Value
}

// The specification does not list the last two, but brokers take them.
var headers = []header{
	{"JMSDeliveryMode", stringType, deliveryMode},
	{"JMSPriority", numberType, func(m *jms.Message) jms.Value { return jms.Int(int32(m.Priority)) }},
	{"JMSMessageID", stringType, func(m *jms.Message) jms.Value { return stringOrNull(m.MessageID) }},
	{"JMSTimestamp", numberType, func(m *jms.Message) jms.Value { return jms.Long(m.Timestamp) }},
	{"JMSCorrelationID", stringType, func(m *jms.Message) jms.Value { return stringOrNull(m.CorrelationID) }},
	{"JMSType", stringType, func(m *jms.Message) jms.Value { return stringOrNull(m.MessageType) }},
	// A message that is still waiting is judged as its first delivery.
	{"JMSXDeliveryCount", numberType, func(m *jms.Message) jms.Value { return jms.Int(int32(max(m.DeliveryCount, 1))) }},
	{"JMSExpiration", numberType, func(m *jms.Message) jms.Value { return jms.Long(m.Expiration) }},
	{"JMSRedelivered", conditionType, func(m *jms.Message) jms.Value { return jms.Boolean(m.Redelivered) }},
}

func headerNamed(name string) *header {
	for i := range headers {
		if headers[i].name == name {
			return &headers[i]
		}
	}
	return nil
}

func deliveryMode(m *jms.Message) jms.Value {
	if m.DeliveryMode == jms.NonPersistent {
		return jms.String("NON_PERSISTENT")
	}
	return jms.String("PERSISTENT")
}

func stringOrNull(text string) jms.Value {
	if text == "" {
		return null
	}
	return jms.String(text)
}
