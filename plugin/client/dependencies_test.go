package client_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHostLinksNoProviderAndNoOperation(t *testing.T) {
	t.Parallel()
	listed, err := exec.Command("go", "list", "-buildvcs=false", "-deps", module+"/plugin/client", module+"/host-sim").Output()
	require.NoError(t, err)
	packages := strings.Fields(string(listed))
	require.Contains(t, packages, module+"/jms")
	for _, name := range packages {
		for _, banned := range []string{module + "/providers", module + "/operations", module + "/plugin/server", "sqlite"} {
			assert.NotContains(t, name, banned)
		}
	}
}
