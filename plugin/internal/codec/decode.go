package codec

import (
	"bytes"
	"encoding/binary"
	"math"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// decoder takes bulky fields straight from gRPC's buffers. All others, and whatever is malformed, it leaves to protobuf.
type decoder struct {
	source *mem.Reader
	run    []byte
	// parts is what peek gave last.
	parts [][]byte
}

// record is the start of one field on the wire. Its head is the tag and the length.
type record struct {
	// number is 0 unless the field has a length.
	number     protowire.Number
	head, size int
}

// message merges the next size bytes into m.
func (d *decoder) message(m proto.Message, size, depth int) error {
	for size > 0 {
		next := d.nextRecord(size)
		size -= next.size
		var field protoreflect.FieldDescriptor
		if next.size >= bulky && depth <= maxDepth {
			field = m.ProtoReflect().Descriptor().Fields().ByNumber(next.number)
		}
		apart := field != nil && (isBytes(field) || isMessage(field))
		if !apart {
			d.run = d.appendNext(d.run, next.size)
			d.discard(next.size)
		}
		if apart || len(d.run) >= runSize {
			if err := d.endRun(m); err != nil {
				return err
			}
		}
		if apart {
			d.discard(next.head)
			if err := d.bulkyField(m.ProtoReflect(), field, next.size-next.head, depth); err != nil {
				return err
			}
		}
	}
	return d.endRun(m)
}

func (d *decoder) bulkyField(m protoreflect.Message, field protoreflect.FieldDescriptor, size, depth int) error {
	switch {
	case isBytes(field):
		m.Set(field, protoreflect.ValueOfBytes(bytes.Join(d.peek(size), nil)))
		d.discard(size)
		return nil
	case field.IsList():
		return d.message(m.Mutable(field).List().AppendMutable().Message().Interface(), size, depth+1)
	}
	return d.message(m.Mutable(field).Message().Interface(), size, depth+1)
}

func (d *decoder) endRun(m proto.Message) error {
	run := d.run
	d.run = d.run[:0]
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(run, m)
}

// nextRecord takes all that is left of the message for one record where it cannot tell the next one's end.
func (d *decoder) nextRecord(left int) record {
	var buffer [2 * binary.MaxVarintLen64]byte
	start := d.appendNext(buffer[:0], min(left, len(buffer)))
	number, kind, tag := protowire.ConsumeTag(start)
	if tag > 0 && kind == protowire.BytesType {
		if length, n := protowire.ConsumeVarint(start[tag:]); n > 0 && length <= math.MaxInt32 && int(length) <= left-tag-n {
			return record{number: number, head: tag + n, size: tag + n + int(length)}
		}
	} else if _, _, size := protowire.ConsumeField(start); size > 0 {
		return record{size: size}
	}
	return record{size: left}
}

func (d *decoder) appendNext(to []byte, size int) []byte {
	for _, part := range d.peek(size) {
		to = append(to, part...)
	}
	return to
}

// Neither peek nor discard fails, as no record reaches past its message, and so none past the frame.

func (d *decoder) peek(size int) [][]byte {
	d.parts, _ = d.source.Peek(size, d.parts[:0])
	return d.parts
}

func (d *decoder) discard(size int) { _, _ = d.source.Discard(size) }
