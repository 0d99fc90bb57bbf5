// Package codec is gRPC's protobuf codec with cheaper buffers; the bytes on the wire are the same. gRPC's own takes
// a buffer of 1 MiB for every frame over 32 KiB, as a batch of messages mostly is, and clears all of it each time.
package codec

import (
	"fmt"
	"math/bits"
	"sync"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// Proto is the codec. Its zero value is ready to use.
type Proto struct{}

// Name is that of the standard codec, so that either side may use that instead.
func (Proto) Name() string { return "proto" }

// Marshal implements encoding.CodecV2.
func (Proto) Marshal(v any) (mem.BufferSlice, error) {
	message, ok := v.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is not a protobuf message", v)
	}
	buffer := Buffers.Get(proto.Size(message))
	if _, err := (proto.MarshalOptions{UseCachedSize: true}).MarshalAppend((*buffer)[:0], message); err != nil {
		return nil, err
	}
	return mem.BufferSlice{mem.NewBuffer(buffer, Buffers)}, nil
}

// Unmarshal implements encoding.CodecV2.
func (Proto) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(proto.Message)
	if !ok {
		return fmt.Errorf("%T is not a protobuf message", v)
	}
	buffer := data.MaterializeToBuffer(Buffers)
	defer buffer.Free()
	return proto.Unmarshal(buffer.ReadOnlyData(), message)
}

// Buffers holds buffers that are not cleared, for users that write all that they read.
var Buffers mem.BufferPool = &pool{}

// pool has a tier for each power of two.
type pool struct{ tiers [bits.UintSize]sync.Pool }

func (p *pool) Get(length int) *[]byte {
	if mem.IsBelowBufferPoolingThreshold(length) {
		return new(make([]byte, length))
	}
	tier := bits.Len(uint(length - 1))
	if buffer, ok := p.tiers[tier].Get().(*[]byte); ok {
		*buffer = (*buffer)[:length]
		return buffer
	}
	return new(make([]byte, length, 1<<tier))
}

func (p *pool) Put(buffer *[]byte) {
	if size := cap(*buffer); !mem.IsBelowBufferPoolingThreshold(size) {
		p.tiers[bits.Len(uint(size))-1].Put(buffer)
	}
}
