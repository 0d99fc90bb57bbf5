package convert

import (
	"github.com/jms-connector/jms-connector/jms"
	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
)

func propertyToProto(entry jms.Entry) *protocol.Property {
	p, v := &protocol.Property{Key: entry.Key}, entry.Value
	switch v.Type() {
	case jms.TypeNull:
	case jms.TypeBoolean:
		p.Value = &protocol.Property_BooleanValue{BooleanValue: v.Bool()}
	case jms.TypeByte:
		p.Value = &protocol.Property_ByteValue{ByteValue: int32(v.Int64())}
	case jms.TypeShort:
		p.Value = &protocol.Property_ShortValue{ShortValue: int32(v.Int64())}
	case jms.TypeInt:
		p.Value = &protocol.Property_IntValue{IntValue: int32(v.Int64())}
	case jms.TypeLong:
		p.Value = &protocol.Property_LongValue{LongValue: v.Int64()}
	case jms.TypeFloat:
		p.Value = &protocol.Property_FloatValue{FloatValue: float32(v.Float64())}
	case jms.TypeDouble:
		p.Value = &protocol.Property_DoubleValue{DoubleValue: v.Float64()}
	case jms.TypeChar:
		p.Value = &protocol.Property_CharValue{CharValue: uint32(v.Int64())}
	case jms.TypeString:
		p.Value = &protocol.Property_StringValue{StringValue: []byte(v.Text())}
	case jms.TypeBytes:
		p.Value = &protocol.Property_BytesValue{BytesValue: []byte(v.Text())}
	case jms.TypeMap:
		p.Value = &protocol.Property_MapValue{MapValue: &protocol.Properties{Entries: Each(v.Entries(), propertyToProto)}}
	case jms.TypeList:
		p.Value = &protocol.Property_ListValue{ListValue: &protocol.Properties{Entries: Each(v.Entries(), propertyToProto)}}
	}
	return p
}

func propertyFromProto(p *protocol.Property) jms.Entry {
	entry := jms.Entry{Key: p.GetKey()}
	switch v := p.GetValue().(type) {
	case *protocol.Property_BooleanValue:
		entry.Value = jms.Boolean(v.BooleanValue)
	case *protocol.Property_ByteValue:
		entry.Value = jms.Byte(int8(v.ByteValue))
	case *protocol.Property_ShortValue:
		entry.Value = jms.Short(int16(v.ShortValue))
	case *protocol.Property_IntValue:
		entry.Value = jms.Int(v.IntValue)
	case *protocol.Property_LongValue:
		entry.Value = jms.Long(v.LongValue)
	case *protocol.Property_FloatValue:
		entry.Value = jms.Float(v.FloatValue)
	case *protocol.Property_DoubleValue:
		entry.Value = jms.Double(v.DoubleValue)
	case *protocol.Property_CharValue:
		entry.Value = jms.Char(uint16(v.CharValue))
	case *protocol.Property_StringValue:
		entry.Value = jms.String(string(v.StringValue))
	case *protocol.Property_BytesValue:
		entry.Value = jms.Bytes(v.BytesValue)
	case *protocol.Property_MapValue:
		entry.Value = jms.Map(Each(v.MapValue.GetEntries(), propertyFromProto))
	case *protocol.Property_ListValue:
		entry.Value = jms.List(Each(v.ListValue.GetEntries(), propertyFromProto))
	}
	return entry
}

// outOfRange reports a byte or short that protobuf's wider integer carries, and that would be cut.
func outOfRange(p *protocol.Property) bool {
	return int32(int8(p.GetByteValue())) != p.GetByteValue() || int32(int16(p.GetShortValue())) != p.GetShortValue()
}
