package smfdouble

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzReadFrame(f *testing.F) {
	header := slices.Concat(parameter(headerCorrelationTag, []byte{0, 0, 1}), parameter(headerTopic, make([]byte, 300)),
		parameter(headerRedeliveryCount, u32(2)), parameter(headerContentSummary, []byte{0x42, 12}))
	f.Add(appendFrame(nil, flagGuaranteed, protocolMessage, header, []byte("\x01\x00\x00\x00\x07\x2c\x07\x18\x03\x07\x28\x02")))
	f.Add(appendFrame(nil, 0, protocolAssured, nil, slices.Concat([]byte{3, controlUnbind}, u32(12), parameter(paramFlowID, u32(1)))))
	f.Add(appendFrame(nil, 0, protocolClient, nil, slices.Concat([]byte{1, clientLogin}, u32(12), entry(entryVPN, []byte{0}))))
	f.Fuzz(func(t *testing.T, data []byte) {
		// A frame that claims more than there is would only cost time to allocate.
		if len(data) >= fixedHeaderSize && number(data[8:fixedHeaderSize]) > uint64(len(data))+1 {
			return
		}
		parsed, err := readFrame(bytes.NewReader(data))
		if err != nil {
			return
		}
		headerSize := number(data[4:8])
		again, err := readFrame(bytes.NewReader(appendFrame(nil, parsed.flags, parsed.protocol, data[fixedHeaderSize:headerSize], parsed.body)))
		require.NoError(t, err)
		assert.Equal(t, parsed, again)
		assert.NotPanics(t, func() {
			_, _ = parseControl(parsed)
			_, _, _ = parseClientControl(parsed.body)
			(&message{frame: parsed}).decodeMetadata()
		})
	})
}

func TestTopicWildcards(t *testing.T) {
	for _, c := range []struct {
		pattern      string
		hits, misses []string
	}{
		{"a/b", []string{"a/b"}, []string{"a", "a/bc", "a/b/c", "A/b"}},
		{"a/*/c", []string{"a/b/c"}, []string{"a/c", "a/b/b/c"}},
		{"a/red*", []string{"a/red", "a/reddish"}, []string{"a/re", "a/red/x"}},
		{"a/b*c", []string{"a/b*c"}, []string{"a/bxc"}},
		{"a/>", []string{"a/b", "a/b/c"}, []string{"a", "ab/c"}},
		{"a/>/c", []string{"a/>/c"}, []string{"a/b/c"}},
		{">", []string{"a", "a/b"}, []string{"#P2P/x", "$SYS/x"}},
		{"#P2P/x/>", []string{"#P2P/x/y"}, nil},
	} {
		for _, topic := range slices.Concat(c.hits, c.misses) {
			assert.Equal(t, slices.Contains(c.hits, topic), topicMatches(c.pattern, topic), "%s against %s", c.pattern, topic)
		}
	}
}
