//go:build cgo

package smfdouble_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"solace.dev/go/messaging/pkg/solace"
	"solace.dev/go/messaging/pkg/solace/config"
	"solace.dev/go/messaging/pkg/solace/subcode"

	"github.com/jms-connector/jms-connector/test/smfdouble"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestBasicLogins(t *testing.T) {
	s, _ := withQueue(t, smfdouble.Options{Username: "app", Password: "secret"})
	named := config.ServicePropertyMap{config.ClientPropertyName: "me", config.ClientPropertyApplicationDescription: "a test"}
	_, err := dial(t, s, named)
	require.NoError(t, err)
	login := s.Logins()[1]
	assert.Contains(t, login.RemoteAddr, "127.0.0.1:")
	assert.Equal(t, smfdouble.Login{
		User: "app", VPN: "vpn", ClientName: "me", Description: "a test", Scheme: smfdouble.SchemeBasic, RemoteAddr: login.RemoteAddr,
	}, login)
	assert.Equal(t, 2, s.Connections())

	_, err = dial(t, s, named)
	assertSubcode(t, subcode.ClientNameAlreadyInUse, err)
	_, err = dial(t, s, config.ServicePropertyMap{config.AuthenticationPropertySchemeBasicPassword: "wrong"})
	assert.ErrorAs(t, err, new(*solace.AuthenticationError))
	s.RefuseLogins(true)
	_, err = dial(t, s, nil)
	assertSubcode(t, subcode.ServiceUnavailable, err)
}

func TestLoginsOverTLS(t *testing.T) {
	t.Parallel()
	certificate, pemFile := selfSigned(t, "tester")
	s := smfdouble.Start(t, smfdouble.Options{
		Token: "good", TLS: &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequestClientCert},
	})
	login := func(scheme string, settings config.ServicePropertyMap) error {
		settings[config.TransportLayerPropertyHost] = "tcps://" + s.Addr()
		settings[config.TransportLayerSecurityPropertyCertValidated] = false
		settings[config.AuthenticationPropertyScheme] = scheme
		_, err := dial(t, s, settings)
		return err
	}

	require.NoError(t, login(config.AuthenticationSchemeClientCertificate, config.ServicePropertyMap{
		config.AuthenticationPropertySchemeSSLClientCertFile: pemFile, config.AuthenticationPropertySchemeSSLClientPrivateKeyFile: pemFile,
	}))
	require.NoError(t, login(config.AuthenticationSchemeOAuth2, config.ServicePropertyMap{
		config.AuthenticationPropertySchemeOAuth2AccessToken: "good", config.AuthenticationPropertySchemeOAuth2IssuerIdentifier: "issuer",
	}))
	longToken := strings.Repeat("x", 2000)
	err := login(config.AuthenticationSchemeOAuth2, config.ServicePropertyMap{config.AuthenticationPropertySchemeOAuth2OIDCIDToken: longToken})
	assert.ErrorAs(t, err, new(*solace.AuthenticationError))

	logins := s.Logins()
	assert.Equal(t, "tester", logins[0].CommonName)
	assert.Equal(t, "issuer", logins[1].Issuer)
	assert.Equal(t, longToken, logins[2].IDToken)
}

func TestACompressedPort(t *testing.T) {
	t.Parallel()
	s := smfdouble.Start(t, smfdouble.Options{Compressed: true})
	s.CreateQueue("q", true)
	c, err := dial(t, s, config.ServicePropertyMap{config.TransportLayerPropertyCompressionLevel: 6})
	require.NoError(t, err)
	long := strings.Repeat("abc", 100_000)
	c.send(toQueue, "short", long)
	expect(t, c.bind("q"), "short", long)
}

// selfSigned gives a certificate, and a PEM file that holds both it and its key.
func selfSigned(t *testing.T, commonName string) (tls.Certificate, string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: commonName}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "client.pem")
	require.NoError(t, os.WriteFile(path, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})...), 0o600))
	return tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}, path
}
