package codec

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
)

func TestAReusedBufferShowsInNoMessage(t *testing.T) {
	var sent, received []*protocol.Document
	for i, size := range []int{0, 1, 1021, 1022, 4096, 4000, 2100, 1 << 20, 1<<20 - 9, 0} {
		message := &protocol.Document{Body: bytes.Repeat([]byte{byte(i + 1)}, size)}
		encoded, err := Proto{}.Marshal(message)
		require.NoError(t, err)
		standard, err := proto.Marshal(message)
		require.NoError(t, err)
		require.True(t, bytes.Equal(standard, encoded.Materialize()))
		encoded.Free()

		decoded, half := &protocol.Document{}, len(standard)/2
		require.NoError(t, Proto{}.Unmarshal(mem.BufferSlice{mem.SliceBuffer(standard[:half]), mem.SliceBuffer(standard[half:])}, decoded))
		sent, received = append(sent, message), append(received, decoded)
	}
	for i := range sent {
		require.True(t, proto.Equal(sent[i], received[i]), i)
	}
}
