package embedded

import (
	"strings"

	"github.com/jms-connector/jms-connector/jms"
)

// The wildcards are ActiveMQ's, so that what works here works there.
const (
	partSeparator = "."
	anyPart       = "*"
	anyRest       = ">"
)

func checkDestination(d jms.Destination, subscribing bool) error {
	switch {
	case d.IsZero() || d.Kind > jms.TempTopic:
		return jms.Errorf(jms.ErrInvalidConfig, "a queue or topic must be named")
	case strings.Contains(d.Name, ","):
		return jms.Errorf(jms.ErrInvalidConfig, "%s has a comma, which brokers read as a list of destinations", d)
	case strings.Contains(d.Name, "?"):
		return jms.Errorf(jms.ErrInvalidConfig, "%s has a question mark, which brokers read as the start of options", d)
	case !strings.ContainsAny(d.Name, anyPart+anyRest):
		return nil
	case !subscribing || d.Kind != jms.Topic:
		return jms.Errorf(jms.ErrInvalidConfig, "%s has a wildcard, * or >, which only a subscription to a topic can have", d)
	}
	parts := strings.Split(d.Name, partSeparator)
	for i, part := range parts {
		isWildcard := part == anyPart || part == anyRest && i == len(parts)-1
		if !isWildcard && strings.ContainsAny(part, anyPart+anyRest) {
			return jms.Errorf(jms.ErrInvalidConfig, "in %s, * must be a whole part between dots, and > the whole last part", d)
		}
	}
	return nil
}

// topicMatches reports whether a subscription to pattern takes what is published to name.
// As on ActiveMQ, "a.>" takes "a" itself too.
func topicMatches(pattern, name string) bool {
	parts := strings.Split(name, partSeparator)
	for wanted := range strings.SplitSeq(pattern, partSeparator) {
		if wanted == anyRest {
			return true
		}
		if len(parts) == 0 || wanted != anyPart && wanted != parts[0] {
			return false
		}
		parts = parts[1:]
	}
	return len(parts) == 0
}
