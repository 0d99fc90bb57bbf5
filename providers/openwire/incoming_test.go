package openwire

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/providers/openwire/wire"
)

func BenchmarkReadingADispatch(b *testing.B) {
	for _, count := range []int{0, 50} {
		var entries []jms.Entry
		for i := range count {
			entries = append(entries, jms.Entry{Key: fmt.Sprint("key", i), Value: jms.String(fmt.Sprint("value ", i))})
		}
		properties, err := wire.AppendMap(nil, entries)
		require.NoError(b, err)
		queue, connection := wire.Destination{Kind: wire.Queue, Name: "orders"}, "ID:some-host-41235-1798873274691-1:1"
		frame, err := wire.AppendFrame(nil, &wire.MessageDispatch{
			Consumer: wire.ConsumerID{Connection: connection + "0", Session: 1, Value: 2}, Destination: queue,
			Message: &wire.Message{
				Kind: wire.TextMessage, Destination: queue, ID: wire.MessageID{Producer: wire.ProducerID{Connection: connection, Session: 1, Value: 1}, Sequence: 7},
				Content: wire.AppendText(nil, []byte(strings.Repeat("tea ", 256))), Properties: properties,
			},
		})
		require.NoError(b, err)
		b.Run(fmt.Sprint(count, " properties"), func(b *testing.B) {
			b.ReportAllocs()
			source := bytes.NewReader(nil)
			reader := wire.NewReader(bufio.NewReader(source))
			for b.Loop() {
				source.Reset(frame)
				command, err := reader.Read(frameCap)
				if err != nil || len(fromWire(messageOf(command.(*wire.MessageDispatch)), 0).Properties) != count {
					b.Fatal("the message was not read whole:", err)
				}
			}
		})
	}
}
