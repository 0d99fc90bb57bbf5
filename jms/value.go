package jms

import "math"

// ValueType is the Java type of a property, a map entry or a stream item.
type ValueType uint8

// The value types. TypeMap and TypeList are ActiveMQ's extension of JMS.
// The embedded broker stores these numbers, so new types go at the end.
const (
	TypeNull ValueType = iota
	TypeBoolean
	TypeByte
	TypeShort
	TypeInt
	TypeLong
	TypeFloat
	TypeDouble
	TypeChar
	TypeString
	TypeBytes
	TypeMap
	TypeList
)

// MaxValueDepth bounds how deep maps and lists nest inside a Value.
const MaxValueDepth = 32

func (t ValueType) String() string {
	return [...]string{
		"null", "boolean", "byte", "short", "int", "long", "float", "double", "char", "string", "bytes", "map", "list",
	}[t]
}

// Value is one typed value. The zero value is null. An accessor gives a
// meaningful result only for the types that it names.
type Value struct {
	kind    ValueType
	number  int64
	text    string
	entries []Entry
}

// Entry is a property, a map entry or, with no key, an item of a stream or list.
type Entry struct {
	Key   string
	Value Value
}

// Boolean makes a boolean.
func Boolean(v bool) Value {
	if v {
		return Value{kind: TypeBoolean, number: 1}
	}
	return Value{kind: TypeBoolean}
}

// Byte makes a byte, which is signed as Java's is.
func Byte(v int8) Value { return Value{kind: TypeByte, number: int64(v)} }

// Short makes a short.
func Short(v int16) Value { return Value{kind: TypeShort, number: int64(v)} }

// Int makes an int.
func Int(v int32) Value { return Value{kind: TypeInt, number: int64(v)} }

// Long makes a long.
func Long(v int64) Value { return Value{kind: TypeLong, number: v} }

// Float makes a float.
func Float(v float32) Value {
	return Value{kind: TypeFloat, number: int64(math.Float64bits(float64(v)))}
}

// Double makes a double.
func Double(v float64) Value { return Value{kind: TypeDouble, number: int64(math.Float64bits(v))} }

// Char makes a char, which is one UTF-16 unit.
func Char(v uint16) Value { return Value{kind: TypeChar, number: int64(v)} }

// String makes a string.
func String(v string) Value { return Value{kind: TypeString, text: v} }

// Bytes makes a byte array out of a copy of v.
func Bytes(v []byte) Value { return Value{kind: TypeBytes, text: string(v)} }

// Map makes a nested map.
func Map(entries []Entry) Value { return Value{kind: TypeMap, entries: entries} }

// List makes a nested list; the entries' keys are not used.
func List(items []Entry) Value { return Value{kind: TypeList, entries: items} }

// Type gives v's type.
func (v Value) Type() ValueType { return v.kind }

// Bool gives a boolean.
func (v Value) Bool() bool { return v.number != 0 }

// Int64 gives a byte, short, int, long or char.
func (v Value) Int64() int64 { return v.number }

// Float64 gives a float or double.
func (v Value) Float64() float64 { return math.Float64frombits(uint64(v.number)) }

// Text gives a string, or the content of a byte array.
func (v Value) Text() string { return v.text }

// Entries gives a nested map or list.
func (v Value) Entries() []Entry { return v.entries }

// Lookup finds the value under key.
func Lookup(entries []Entry, key string) (Value, bool) {
	for i := range entries {
		if entries[i].Key == key {
			return entries[i].Value, true
		}
	}
	return Value{}, false
}

// Overlay returns base without the keys that over has, followed by over. It changes neither.
func Overlay(base, over []Entry) []Entry {
	if len(base) == 0 {
		return over
	}
	if len(over) == 0 {
		return base
	}
	replaced := make(map[string]bool, len(over))
	for _, entry := range over {
		replaced[entry.Key] = true
	}
	merged := make([]Entry, 0, len(base)+len(over))
	for _, entry := range base {
		if !replaced[entry.Key] {
			merged = append(merged, entry)
		}
	}
	return append(merged, over...)
}

// SizeOf estimates the memory that entries take, in bytes.
func SizeOf(entries []Entry) int {
	const entryOverhead = 72
	size := 0
	for i := range entries {
		entry := &entries[i]
		size += entryOverhead + len(entry.Key) + len(entry.Value.text) + SizeOf(entry.Value.entries)
	}
	return size
}
