package smfdouble

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const (
	smfVersion      = 3
	fixedHeaderSize = 12
	maxFrameSize    = 128 << 20

	flagGuaranteed  = 0x10
	flagDMQEligible = 0x08
)

// The protocols that a frame may carry.
const (
	protocolAssured      = 0x09
	protocolOldKeepAlive = 0x0a
	protocolKeepAlive    = 0x0b
	protocolClient       = 0x0c
	protocolMessage      = 0x0d
	protocolSubscription = 0x0f
	protocolPassThrough  = 0x13
)

// The parameters of a frame's header. The three families are numbered apart
// on the wire, so here a base tells the light and the extended ones from the standard.
const (
	headerPriority       = 0x03
	headerUserData       = 0x04
	headerUsername       = 0x06
	headerPassword       = 0x07
	headerResponse       = 0x08
	headerDeliveryMode   = 0x10
	headerMessageID      = 0x11
	headerPreviousID     = 0x12
	headerRedelivered    = 0x13
	headerContentSummary = 0x16
	headerFlowID         = 0x17
	headerTopic          = 0x18
	headerTimeToLive     = 0x1c
	headerExtended       = 0x1f

	lightBase            = 0x100
	headerCorrelationTag = lightBase + 0
	headerTopicOffset    = lightBase + 1
	headerQueueOffset    = lightBase + 2
	headerAckImmediately = lightBase + 3

	extendedBase          = 0x1000
	headerRedeliveryCount = extendedBase + 0x2e
	headerIssuer          = extendedBase + 0x2f
	headerIDToken         = extendedBase + 0x30
	headerAccessToken     = extendedBase + 0x31
)

var errMalformed = errors.New("malformed SMF frame")

type frame struct {
	flags, protocol byte
	header          fields
	body            []byte
}

// readFrame gives a frame that shares its memory with no other.
func readFrame(from io.Reader) (frame, error) {
	var fixed [fixedHeaderSize]byte
	if _, err := io.ReadFull(from, fixed[:]); err != nil {
		return frame{}, err
	}
	headerSize, size := number(fixed[4:8]), number(fixed[8:])
	if fixed[0]&7 != smfVersion || headerSize < fixedHeaderSize || headerSize > size || size > maxFrameSize {
		return frame{}, errMalformed
	}
	rest := make([]byte, size-fixedHeaderSize)
	if _, err := io.ReadFull(from, rest); err != nil {
		return frame{}, err
	}
	header, err := parseHeader(rest[:headerSize-fixedHeaderSize])
	return frame{flags: fixed[0] &^ 7, protocol: fixed[1] & 0x3f, header: header, body: rest[headerSize-fixedHeaderSize:]}, err
}

func parseHeader(data []byte) (fields, error) {
	header := make(fields, 0, 12)
	in := cursor{rest: data}
	for in.more() {
		switch first := in.byte(); {
		case first == 0: // Padding.
		case first&0x20 != 0:
			header = append(header, field{lightBase + int(first>>2&7), in.take(int(first & 3))})
		case first&0x1f == headerExtended:
			extended := cursor{rest: in.parameterValue()}
			for extended.more() {
				header = append(header, extended.extendedField())
			}
			in.failed = in.failed || extended.failed
		default:
			header = append(header, field{int(first & 0x1f), in.parameterValue()})
		}
	}
	return header, in.err()
}

func (c *cursor) extendedField() field {
	first := c.number(2)
	size := -1
	switch mode := first >> 12 & 7; mode {
	case 0, 1, 2, 3, 4:
		size = 1 << mode >> 1
	case 5:
		size = int(c.number(1)) - 3
	case 6:
		size = int(c.number(2)) - 4
	}
	return field{extendedBase + int(first&0xfff), c.take(size)}
}

func appendFrame(to []byte, flags, protocol byte, header, body []byte) []byte {
	const priority, hopCount = 0, 1
	headerSize := uint32(fixedHeaderSize + len(header))
	to = append(to, flags|smfVersion, protocol, priority, hopCount)
	to = binary.BigEndian.AppendUint32(to, headerSize)
	to = binary.BigEndian.AppendUint32(to, headerSize+uint32(len(body)))
	return append(append(to, header...), body...)
}

// parameter encodes a parameter of a frame's header or of an assured control message.
func parameter(kind int, parts ...[]byte) []byte {
	value := slices.Concat(parts...)
	switch {
	case kind >= extendedBase:
		const fourByteValue = 0x30
		return parameter(headerExtended, []byte{fourByteValue, byte(kind - extendedBase)}, value)
	case kind >= lightBase:
		return append([]byte{0x20 | byte(kind-lightBase)<<2 | byte(len(value))}, value...)
	case len(value)+2 > 0xff:
		return slices.Concat([]byte{byte(kind), 0}, u32(uint32(len(value)+6)), value)
	default:
		return append([]byte{byte(kind), byte(len(value) + 2)}, value...)
	}
}
