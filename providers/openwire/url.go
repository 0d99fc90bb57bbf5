package openwire

import (
	"strings"

	"github.com/jms-connector/jms-connector/providers/internal/hostlist"
)

var urlSyntax = hostlist.Syntax{
	Plain: []string{"activemq", "tcp", "nio"}, PlainPort: "61616",
	TLS: []string{"activemq+ssl", "ssl", "nio+ssl"}, TLSPort: "61617",
	Example: "activemq://HOST:PORT, with more hosts after commas, or failover:(tcp://HOST:PORT,…)",
}

// parseURL reads activemq://a,b and Java's failover:(tcp://a,ssl://b).
func parseURL(text string) (hostlist.List, error) {
	const failover = "failover:"
	if len(text) >= len(failover) && strings.EqualFold(text[:len(failover)], failover) {
		// Hosts are always tried in order, which is all that this option asks for.
		text = strings.TrimSuffix(strings.TrimPrefix(text[len(failover):], "//"), "?randomize=false")
		if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
			text = text[1 : len(text)-1]
		}
	}
	return urlSyntax.Parse(text)
}
