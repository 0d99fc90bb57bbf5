package openwire

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/providers/internal/hostlist"
)

func TestURLsNameTheirHosts(t *testing.T) {
	for text, hosts := range map[string][]hostlist.Host{
		"activemq://a":                                   {{Address: "a:61616"}},
		"ActiveMQ://a:1/":                                {{Address: "a:1"}},
		"activemq+ssl://a":                               {{Address: "a:61617", TLS: true}},
		"activemq://[::1]:2":                             {{Address: "[::1]:2"}},
		"activemq+ssl://a:1, b:2":                        {{Address: "a:1", TLS: true}, {Address: "b:2", TLS: true}},
		"failover:(tcp://a:1,ssl://b:2)":                 {{Address: "a:1"}, {Address: "b:2", TLS: true}},
		"failover://(tcp://a:1,tcp://b)?randomize=false": {{Address: "a:1"}, {Address: "b:61616"}},
		"failover:tcp://a:1":                             {{Address: "a:1"}},
	} {
		found, err := parseURL(text)
		require.NoError(t, err, text)
		assert.Equal(t, hosts, found.Hosts, text)
	}
}

func TestAUserInTheURLIsRead(t *testing.T) {
	found, err := parseURL("activemq://app:p%40ss@a:1,b:2")
	require.NoError(t, err)
	password, _ := found.User.Password()
	assert.Equal(t, "app/p@ss", found.User.Username()+"/"+password)
}

func TestBadURLsAreRefusedWithoutBeingRepeated(t *testing.T) {
	for _, text := range []string{
		"activemq://", "activemq:hunter2", "activemq://a:hunter2", "activemq://a:0", "activemq://a:70000", "activemq://a/hunter2",
		"activemq://u:hunter2%zz@a", "activemq://u:1,hunter2@a", "activemq://a?jms.password=hunter2", "activemq://a,,b",
		"failover:(http://hunter2)", "failover:(tcp://a", "failover:()", "failover:(tcp://a)?maxReconnectAttempts=3",
	} {
		_, err := parseURL(text)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzParseURL(f *testing.F) {
	f.Add("failover:(tcp://a:1,ssl://b)?randomize=false")
	f.Add("activemq://u:p@[::1]:2,b")
	f.Fuzz(func(t *testing.T, text string) {
		if found, err := parseURL(text); err == nil {
			require.NotEmpty(t, found.Hosts)
		}
	})
}
