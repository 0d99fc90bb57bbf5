//go:build unix

package shell

import (
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
)

func outputOf(t *testing.T, script, stdin string, maxSize int, stderr *os.File) profiles.Document {
	t.Helper()
	command := Command{Children: new(Children), Args: Script(script), Stderr: stderr}
	output, err := command.Output(t.Context(), &profiles.Received{Body: []byte(stdin)}, maxSize)
	require.NoError(t, err)
	return output
}

func TestOutputIsBoundedByTheSizeGuard(t *testing.T) {
	body := strings.Repeat("x", 200_000)
	assert.Equal(t, body, string(outputOf(t, "cat", body, len(body), os.Stderr).Body))
	assert.ErrorIs(t, outputOf(t, "cat", body, len(body)-1, os.Stderr).Err, jms.ErrTooLarge)
	assert.ErrorIs(t, outputOf(t, "yes", "", len(body), os.Stderr).Err, jms.ErrTooLarge)
}

func TestOutputDoesNotWaitForWhatIsLeftRunning(t *testing.T) {
	// The cat reads what stands in for stderr, and so lasts until the test closes that pipe.
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	defer writer.Close()
	assert.Equal(t, "answer", string(outputOf(t, "cat <&2 & printf answer", "", 100, reader).Body))
}

func TestAMarkIsFoundAcrossReads(t *testing.T) {
	output := readUpTo(iotest.OneByteReader(strings.NewReader("ENbodyENDlater")), []byte("END"), 6)
	assert.Equal(t, "ENbody", string(output.Body))
}
