package smfdouble

import (
	"bytes"
	"encoding/binary"
)

// field is one parameter of a header or of a control message.
type field struct {
	kind  int
	value []byte
}

// fields reads an absent parameter as nil, 0 or "".
type fields []field

func (f fields) find(kind int) ([]byte, bool) {
	for _, candidate := range f {
		if candidate.kind == kind {
			return candidate.value, true
		}
	}
	return nil, false
}

func (f fields) has(kind int) bool {
	_, found := f.find(kind)
	return found
}

func (f fields) bytes(kind int) []byte {
	value, _ := f.find(kind)
	return value
}

func (f fields) number(kind int) uint64 { return number(f.bytes(kind)) }
func (f fields) handle(kind int) uint32 { return uint32(f.number(kind)) }
func (f fields) text(kind int) string   { return withoutNUL(f.bytes(kind)) }

// each gives a cursor on every parameter of a kind that may repeat.
func (f fields) each(kind int) []*cursor {
	var values []*cursor
	for _, candidate := range f {
		if candidate.kind == kind {
			values = append(values, &cursor{rest: candidate.value})
		}
	}
	return values
}

// encode writes again those of the given kinds that are present.
func (f fields) encode(kinds ...int) []byte {
	var encoded []byte
	for _, kind := range kinds {
		if value, found := f.find(kind); found {
			encoded = append(encoded, parameter(kind, value)...)
		}
	}
	return encoded
}

// cursor reads bytes in order. A read past the end gives zeroes and fails it for good.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) more() bool { return len(c.rest) > 0 && !c.failed }

func (c *cursor) err() error {
	if c.failed {
		return errMalformed
	}
	return nil
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.rest, c.failed = nil, true
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size int) uint64 { return number(c.take(size)) }
func (c *cursor) byte() byte             { return byte(c.number(1)) }

// parameterValue reads what follows a parameter's type byte. Both forms of length count the whole parameter.
func (c *cursor) parameterValue() []byte {
	if size := int(c.byte()); size != 0 {
		return c.take(size - 2)
	}
	return c.take(int(c.number(4)) - 6)
}

func number(bigEndian []byte) uint64 {
	var n uint64
	for _, b := range bigEndian {
		n = n<<8 | uint64(b)
	}
	return n
}

func u8(n byte) []byte              { return []byte{n} }
func u32(n uint32) []byte           { return binary.BigEndian.AppendUint32(nil, n) }
func u64(n uint64) []byte           { return binary.BigEndian.AppendUint64(nil, n) }
func withNUL(text string) []byte    { return append([]byte(text), 0) }
func withoutNUL(text []byte) string { return string(bytes.TrimSuffix(text, []byte{0})) }
