package codec

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
)

// someFrame has fields on both sides of each limit, and deeper than maxDepth.
func someFrame(random *rand.Rand) *protocol.ListenRequest {
	filler := func() []byte {
		sizes := []int{0, 1, 300, 1021, 5000, bulky - 4, bulky - 1, bulky, runSize + 1, 3 * runSize}
		return bytes.Repeat([]byte{'a' + byte(random.IntN(26))}, sizes[random.IntN(1+random.IntN(len(sizes)))])
	}
	document := func() *protocol.Document {
		return &protocol.Document{Body: filler(), CorrelationId: string(filler()), Priority: new(random.Int64N(2)), Properties: []*protocol.Property{
			{Key: "a", Value: &protocol.Property_StringValue{StringValue: filler()}},
			{Key: "b", Value: &protocol.Property_DoubleValue{DoubleValue: random.Float64()}},
		}}
	}
	frame := &protocol.ListenRequest{Stop: random.IntN(2) == 0, Interrupted: []uint64{1, random.Uint64()}}
	for range random.IntN(8) {
		frame.Outcomes = append(frame.Outcomes,
			&protocol.Outcome{Id: random.Uint64(), Documents: []*protocol.Document{document(), {}, document()}, Reply: document()}, &protocol.Outcome{})
	}
	return frame
}

func inPieces(frame []byte, size int) (pieces mem.BufferSlice) {
	for piece := range slices.Chunk(frame, size) {
		pieces = append(pieces, mem.SliceBuffer(piece))
	}
	return pieces
}

func TestTheCodecAndProtobufReadEachOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sent, received []proto.Message
	for range 60 {
		frame, theirs, ours := someFrame(random), &protocol.ListenRequest{}, &protocol.ListenRequest{Finish: true}
		encoded, err := Proto{}.Marshal(frame)
		require.NoError(t, err)
		require.NoError(t, proto.Unmarshal(encoded.Materialize(), theirs))
		encoded.Free()

		standard, err := proto.Marshal(frame)
		require.NoError(t, err)
		require.NoError(t, Proto{}.Unmarshal(inPieces(standard, 1+random.IntN(20_000)), ours))
		clear(standard)
		sent, received = append(sent, frame, frame), append(received, theirs, ours)
	}
	// They are compared last, so that a buffer which has been reused since would show.
	for i := range sent {
		require.True(t, proto.Equal(sent[i], received[i]), i)
	}
}

func TestABulkyBodyIsSentFromWhereItIs(t *testing.T) {
	body := make([]byte, bulky)
	encoded, err := Proto{}.Marshal(&protocol.ListenResponse{Deliveries: []*protocol.Delivery{{Document: &protocol.Received{Body: body}}}})
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(encoded, func(piece mem.Buffer) bool { return &piece.ReadOnlyData()[0] == &body[0] }))
}

func FuzzUnmarshal(f *testing.F) {
	body := bytes.Repeat([]byte("x"), bulky)
	seed, err := proto.Marshal(&protocol.ListenRequest{Stop: true, Outcomes: []*protocol.Outcome{
		{Id: 7, Reply: &protocol.Document{Body: body, GroupId: "g"}}, {Id: 8},
	}})
	require.NoError(f, err)
	start, end, _ := bytes.Cut(seed, body)
	f.Add(start, end)
	f.Add(start, end[:3])
	f.Add([]byte("\x12\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), end)
	f.Fuzz(func(t *testing.T, start, end []byte) {
		frame := slices.Concat(start, body, end)
		theirs, ours := &protocol.ListenRequest{}, &protocol.ListenRequest{}
		refusal, err := proto.Unmarshal(frame, theirs), Proto{}.Unmarshal(inPieces(frame, 1001), ours)
		require.Equal(t, refusal == nil, err == nil, "protobuf: %v; the codec: %v", refusal, err)
		require.True(t, refusal != nil || proto.Equal(theirs, ours))
	})
}
