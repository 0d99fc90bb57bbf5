package client

import (
	"context"
	"crypto/tls"
	"net"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/jms-connector/jms-connector/jms"
	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
)

func launch(t *testing.T) *Plugin {
	t.Helper()
	plugin, err := Launch(Options{})
	require.NoError(t, err)
	t.Cleanup(plugin.Close)
	return plugin
}

func TestThePluginRefusesAClientWithoutTheHostsCertificate(t *testing.T) {
	t.Parallel()
	plugin := launch(t)
	socket := plugin.process.ReattachConfig().Addr
	for name, transport := range map[string]credentials.TransportCredentials{
		"no TLS": insecure.NewCredentials(),
		// This client takes any server, so that the refusal can only be the plugin's.
		"no certificate": credentials.NewTLS(&tls.Config{InsecureSkipVerify: true}),
	} {
		connection, err := grpc.NewClient("passthrough:///plugin", grpc.WithTransportCredentials(transport),
			grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
				link, err := new(net.Dialer).DialContext(ctx, socket.Network(), socket.String())
				assert.NoError(t, err, "the socket itself is open")
				return link, err
			}))
		require.NoError(t, err)
		_, err = protocol.NewConnectorClient(connection).Describe(t.Context(), &protocol.DescribeRequest{})
		assert.Equal(t, codes.Unavailable, status.Code(err), name)
		require.NoError(t, connection.Close())
	}
	_, err := plugin.Describe(t.Context())
	assert.NoError(t, err, "its own host is still served")
}

func TestAClosedPluginIsUnavailable(t *testing.T) {
	t.Parallel()
	plugin := launch(t)
	plugin.Close()
	_, err := plugin.Describe(t.Context())
	assert.ErrorIs(t, err, jms.ErrUnavailable)
}

func TestAMissingPluginIsAConfigurationError(t *testing.T) {
	t.Parallel()
	_, err := Launch(Options{Path: filepath.Join(t.TempDir(), "missing")})
	assert.ErrorIs(t, err, jms.ErrInvalidConfig)
}
