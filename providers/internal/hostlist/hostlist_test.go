package hostlist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/providers/internal/hostlist"
)

func TestEachHostTakesTheLastSchemeAndItsPort(t *testing.T) {
	syntax := hostlist.Syntax{Plain: []string{"smf"}, PlainPort: "1", TLS: []string{"smfs"}, TLSPort: "2"}
	list, err := syntax.Parse("SMF://user:p%2Cw@a, b:3,smfs://[::1],c/")
	require.NoError(t, err)
	assert.Equal(t, []hostlist.Host{{Address: "a:1"}, {Address: "b:3"}, {Address: "[::1]:2", TLS: true}, {Address: "c:2", TLS: true}}, list.Hosts)
	password, _ := list.User.Password()
	assert.Equal(t, "p,w", password)
}
