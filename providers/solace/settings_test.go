//go:build cgo && (linux || darwin)

package solace_test

import (
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/smfdouble"
	"github.com/jms-connector/jms-connector/test/solacebed/testca"
)

func TestTheClientsNamesReachTheBroker(t *testing.T) {
	f := start(t)
	c := f.dial()
	login := f.lastLogin()
	f.Equal([]string{"default", "jms-connector"}, []string{login.VPN, login.Description})
	f.Equal("Solace "+smfdouble.SoftwareVersion, c.connection.Broker())

	longest := []string{strings.Repeat("v", 32), strings.Repeat("n", 159), strings.Repeat("d", 255)}
	f.dial(set("message_vpn", longest[0]), set("client_id", longest[1]), set("client_description", longest[2]))
	login = f.lastLogin()
	f.Equal(longest, []string{login.VPN, login.ClientName, login.Description})
}

func TestTheLocalAddressIsBound(t *testing.T) {
	f := start(t)
	local := "127.0.0.2"
	if runtime.GOOS == "darwin" { // It has only the one loopback address.
		local = "127.0.0.1"
	}
	f.dial(set("local_address", local))
	host, _, err := net.SplitHostPort(f.lastLogin().RemoteAddr)
	f.NoError(err)
	f.Equal(local, host)
}

func TestConnectRetriesAreCounted(t *testing.T) {
	f := start(t)
	f.double.RefuseLogins(true)
	f.refusedDial(jms.ErrUnavailable, set("connect_retries", "2"), set("connect_retries_per_host", "1"))
	f.Len(f.double.Logins(), (1+2)*(1+1))
}

func TestTheLibraryTakesTheEndsOfEachRange(t *testing.T) {
	f := start(t)
	sixteenHosts := "solace://" + strings.Join(slices.Repeat([]string{f.double.Addr()}, 16), ",")
	for _, setting := range []schemas.Value{
		set("url", sixteenHosts), set("url", "smf://"+f.double.Addr()+"/"),
		set("reconnect_retry_wait", "0"), set("reconnect_retry_wait", "60000"), set("reconnect_retries", "2147483647"),
		set("connect_retries", "-1"), set("connect_retries_per_host", "-1"), set("request_timeout", "3600000"), set("connect_timeout", "3600000"),
	} {
		c := f.dial(setting)
		c.sendTexts(queue, "a")
		f.Equal("a", string(c.next().Body))
		f.NoError(c.tryCommit(texts(topic, "a")...))
	}
}

func TestCompression(t *testing.T) {
	t.Parallel()
	f := newFixture(t, smfdouble.Options{Compressed: true})
	c, body := f.dial(set("compression_level", "9")), strings.Repeat("compressible ", 50_000)
	c.sendTexts(queue, body)
	f.Equal(body, string(c.next().Body))
}

func TestValidationRefusesWithoutRepeatingASecret(t *testing.T) {
	const secret = "hunter2"
	over := func(limit int) string { return secret + strings.Repeat("x", limit+1-len(secret)) }
	secure, oauth := set("url", "tcps://127.0.0.1"), set("authentication", "oauth2")
	keyStore := set("key_store", testca.File(t, testca.New(t).PEM("")))
	// The last setting of each is the one at fault.
	for _, settings := range []schemas.Values{
		{set("username", over(189))}, {set("username", "")}, {set("password", over(128))}, {set("password", secret+"\x00")},
		{set("message_vpn", over(32))}, {set("client_id", over(159))}, {set("client_description", over(255))},
		{set("local_address", "not an address")},
		{set("url", "solace://"+strings.Repeat("127.0.0.1,", 16)+"127.0.0.1")},
		{set("url", "solace://")}, {set("url", "solace://127.0.0.1:0")}, {set("url", "solace://127.0.0.1,")}, {set("url", "solace://127.0.0.1/vpn")},
		{set("url", "solace://127.0.0.1?password="+secret)}, {set("url", "solace://127.0.0.1,ws://127.0.0.1")},
		{set("url", "solace://user:"+secret+"@127.0.0.1")}, {set("url", "solace://user:1,"+secret+"@127.0.0.1")},
		{set("compression_level", "-1")}, {set("compression_level", "10")},
		{set("transport_window_size", "0")}, {set("transport_window_size", "256")}, {direct, set("transport_window_size", "5")},
		{set("ack_threshold", "0")}, {set("ack_threshold", "76")}, {set("ack_timer", "19")}, {set("ack_timer", "1501")},
		{set("connect_retries", "-2")}, {set("connect_retries_per_host", "-2")}, {set("reconnect_retries", "-2")}, {set("reconnect_retry_wait", "60001")},
		{set("authentication", "ntlm")}, {set("token", secret)}, {set("kerberos_service_name", "other")},
		{set("token", secret), oauth}, {set("url", "tcps://127.0.0.1,smf://127.0.0.1"), set("token", secret), oauth},
		{secure, oauth, set("token", "")}, {secure, oauth, set("token", over(32<<10))}, {secure, oauth, set("token", "t"), set("password", secret)},
		{secure, set("authentication", "client_certificate"), set("key_store", "")}, {secure, keyStore},
		{set("trust_store_password", secret)}, {set("validate_hostname", "false")}, {set("cipher_suites", "AES128-SHA")},
		{secure, set("trusted_common_names", strings.Repeat("a,", 17))}, {secure, set("validate_certificate", "false"), set("trusted_common_names", "a")},
		{secure, set("excluded_protocols", "SSLv3")}, {secure, set("excluded_protocols", "TLSv1.2,TLSv1.3")},
		{secure, set("cipher_suites", "AES128-SHA, ROT13")},
	} {
		_, problems := resolve(schemas.Values{set("url", "solace://127.0.0.1"), set("username", "default")}, settings...)
		if assert.Len(t, problems, 1, "%.200v", settings) {
			assert.Equal(t, settings[len(settings)-1].ID, problems[0].Field, "%v", problems)
			assert.NotContains(t, problems.Error(), secret)
		}
	}
}

func TestDestinationsThatSolaceWouldMisreadAreRefused(t *testing.T) {
	broker, problems := resolve(nil, set("url", "tcp://127.0.0.1"), set("server_type", "solace"), set("username", "default"))
	require.NoError(t, problems.Err())
	check := func(name string, subscribing bool) error {
		d, err := jms.ParseDestination(name)
		require.NoError(t, err)
		return broker.Dialer.CheckDestination(d, subscribing)
	}
	for _, name := range []string{"queue:" + strings.Repeat("q", 201), "topic:" + strings.Repeat("t", 251), "queue:a&b", "topic:a//b", "topic:a/*", "topic:a/>"} {
		assert.ErrorIs(t, check(name, false), jms.ErrInvalidConfig, name)
	}
	assert.NoError(t, check("topic:a/*/>", true))
}
