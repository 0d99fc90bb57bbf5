package codec

import (
	"math/bits"
	"sync"

	"google.golang.org/grpc/mem"
)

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
