package profiles

import "github.com/jms-connector/jms-connector/schemas"

// DocumentOf reads values as Send's own settings are read, for a host that fills in the overridable
// fields for each document. The document has no body, and overrides only what the values set.
func DocumentOf(values schemas.Values) (Document, error) {
	var s schemas.Send
	problems := schemas.Decode(values, &s)
	d := Document{
		Destination: s.Destination, Type: s.DestinationType, Class: s.MessageClass, CorrelationID: s.CorrelationID,
		MessageType: s.MessageType, SenderID: s.SenderID, ReplyTo: s.ReplyTo, GroupID: s.GroupID,
	}
	if values.Get("priority") != "" {
		d.Priority = s.Priority
	}
	if values.Get("time_to_live") != "" {
		d.TimeToLive = &s.TimeToLive
	}
	if values.Get("delivery_delay") != "" {
		d.DeliveryDelay = &s.DeliveryDelay
	}
	if values.Get("delivery_mode") != "" {
		d.DeliveryMode = s.DeliveryMode
	}
	if s.CustomProperties != "" {
		var err error
		d.Properties, err = ParseProperties([]byte(s.CustomProperties))
		problems.Check("custom_properties", err)
	}
	return d, problems.Err()
}
