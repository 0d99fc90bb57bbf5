package testbed

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
)

// startEnvironment is what build tools run in. A test that points HOME elsewhere
// must not send them to an empty cache.
var startEnvironment = os.Environ()

// runTool runs a build tool in dir and gives its standard output. A failure quotes all that the tool said.
func runTool(dir, name string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	tool := exec.Command(name, args...)
	tool.Dir, tool.Env, tool.Stdout, tool.Stderr = dir, startEnvironment, &stdout, &stderr
	if err := tool.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", name, err, &stdout, &stderr)
	}
	return stdout.String(), nil
}
