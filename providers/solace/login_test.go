//go:build cgo && (linux || darwin)

package solace_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/test/smfdouble"
	"github.com/jms-connector/jms-connector/test/solacebed/testca"
)

func TestBasicLoginAtTheLongestLengths(t *testing.T) {
	t.Parallel()
	user, password := strings.Repeat("u", 189), strings.Repeat("p", 128)
	f := newFixture(t, smfdouble.Options{Username: user, Password: password})
	f.dial(set("username", user), set("password", password))
	f.dial(set("url", "smf://"+user+":"+password+"@"+f.double.Addr()), set("username", ""))
	f.NotContains(f.refusedDial(jms.ErrUnauthorized, set("username", user), set("password", "hunter2")), "hunter2")
}

func TestTokenLogins(t *testing.T) {
	t.Parallel()
	const issuer = "https://issuer.invalid"
	authority, token := testca.New(t), strings.Repeat("t", 4000)
	f := newTLSFixture(t, authority, smfdouble.Options{TLS: authority.ServerConfig(brokerSubject), Token: token})
	f.settings = append(f.settings, set("username", ""), set("issuer", issuer), set("token", token))
	for scheme, want := range map[string][]string{"oauth2": {issuer, token, ""}, "oidc": {issuer, "", token}} {
		f.dial(set("authentication", scheme))
		login := f.lastLogin()
		f.Equal(smfdouble.SchemeOAuth, login.Scheme)
		f.Equal(want, []string{login.Issuer, login.AccessToken, login.IDToken})
		f.dial(set("authentication", scheme), set("issuer", ""))
		f.NotContains(f.refusedDial(jms.ErrUnauthorized, set("authentication", scheme), set("token", "hunter2")), "hunter2")
	}
}

func TestKerberosWithoutATicketSaysSo(t *testing.T) {
	const noLookups = "[libdefaults]\ndefault_realm = TEST.INVALID\ndns_lookup_kdc = false\ndns_lookup_realm = false\n" +
		"dns_uri_lookup = false\ndns_canonicalize_hostname = false\nrdns = false\nqualify_shortname = \"\"\n"
	t.Setenv("KRB5_CONFIG", testca.File(t, []byte(noLookups)))
	t.Setenv("KRB5CCNAME", "FILE:"+filepath.Join(t.TempDir(), "no-tickets"))
	t.Setenv("KRB5_CLIENT_KTNAME", "FILE:"+filepath.Join(t.TempDir(), "no-keys"))
	f := newFixture(t, smfdouble.Options{})
	f.Contains(f.refusedDial(jms.ErrUnauthorized, set("authentication", "kerberos"), set("username", "")), "Kerberos")
	f.Empty(f.double.Logins())
}
