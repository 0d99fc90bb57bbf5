// Package codec is gRPC's protobuf codec with fewer copies. What it writes, any protobuf library reads, and the reverse.
//
// gRPC's own codec copies a frame into one buffer in each direction, and clears 1 MiB for every frame over 32 KiB.
// This one leaves a bulky field where it is when sending, and copies it once on receiving.
package codec

import (
	"fmt"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

const (
	// bulky is the size from which a field is worth a piece of its own.
	bulky = 16 << 10
	// runSize is how much of the other fields is handled at once, so that it is copied within the processor's cache.
	runSize = 64 << 10
	// maxDepth is how many messages deep the protocol has a body.
	maxDepth = 3
)

// Proto is the codec. Its zero value is ready to use.
type Proto struct{}

// Name is that of the standard codec, so that either side may use that instead.
func (Proto) Name() string { return "proto" }

// Marshal implements encoding.CodecV2. The message's bytes must not change until gRPC has written them.
func (Proto) Marshal(v any) (mem.BufferSlice, error) {
	message, ok := v.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is not a protobuf message", v)
	}
	size := proto.Size(message)
	run := Buffers.Get(min(size, 2*runSize))
	defer Buffers.Put(run)
	e := encoder{run: (*run)[:0]}
	if err := e.message(message, size, 1); err != nil {
		return nil, err
	}
	e.endRun()
	return e.pieces, nil
}

// Unmarshal implements encoding.CodecV2. The message shares no memory with data.
func (Proto) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(proto.Message)
	if !ok {
		return fmt.Errorf("%T is not a protobuf message", v)
	}
	if len(data) == 1 {
		return proto.Unmarshal(data[0].ReadOnlyData(), message)
	}
	proto.Reset(message)
	run := Buffers.Get(min(data.Len(), 2*runSize))
	defer Buffers.Put(run)
	d := decoder{source: data.Reader(), run: (*run)[:0]}
	defer d.source.Close() //nolint:errcheck // It never fails.
	return d.message(message, data.Len(), 1)
}
