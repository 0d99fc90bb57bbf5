package codec

import (
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// sized relies on Marshal's having measured the whole message.
var sized = proto.MarshalOptions{UseCachedSize: true}

// encoder cuts a frame into its bulky fields and the runs of others between them.
type encoder struct {
	pieces mem.BufferSlice
	run    []byte
}

func (e *encoder) endRun() {
	if len(e.run) > 0 {
		e.pieces, e.run = append(e.pieces, mem.Copy(e.run, Buffers)), e.run[:0]
	}
}

// message writes the fields of m, which take size bytes in whatever order.
func (e *encoder) message(m proto.Message, size, depth int) (err error) {
	if len(e.run) >= runSize {
		e.endRun()
	}
	if size < bulky || depth > maxDepth {
		e.run, err = sized.MarshalAppend(e.run, m)
		return err
	}
	rest := m.ProtoReflect().New()
	rest.SetUnknown(m.ProtoReflect().GetUnknown())
	for field, value := range m.ProtoReflect().Range {
		switch {
		case isBytes(field) && len(value.Bytes()) >= bulky:
			e.head(field, len(value.Bytes()))
			e.endRun()
			e.pieces = append(e.pieces, mem.SliceBuffer(value.Bytes()))
		case !isMessage(field):
			rest.Set(field, value)
		case field.IsList():
			for i, list := 0, value.List(); i < list.Len() && err == nil; i++ {
				err = e.nested(field, list.Get(i), depth)
			}
		default:
			err = e.nested(field, value, depth)
		}
		if err != nil {
			return err
		}
	}
	e.run, err = proto.MarshalOptions{}.MarshalAppend(e.run, rest.Interface())
	return err
}

func (e *encoder) nested(field protoreflect.FieldDescriptor, value protoreflect.Value, depth int) error {
	m := value.Message().Interface()
	size := sized.Size(m)
	e.head(field, size)
	return e.message(m, size, depth+1)
}

func (e *encoder) head(field protoreflect.FieldDescriptor, size int) {
	e.run = protowire.AppendVarint(protowire.AppendTag(e.run, field.Number(), protowire.BytesType), uint64(size))
}

func isBytes(field protoreflect.FieldDescriptor) bool {
	return field.Kind() == protoreflect.BytesKind && !field.IsList()
}

func isMessage(field protoreflect.FieldDescriptor) bool {
	return field.Kind() == protoreflect.MessageKind && !field.IsMap()
}
