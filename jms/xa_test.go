package jms_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
)

func TestParseXID(t *testing.T) {
	id, err := jms.ParseXID(" 131077:00FF10:\n")
	require.NoError(t, err)
	require.Equal(t, jms.XID{Format: 131077, Global: "\x00\xff\x10"}, id)
	require.Equal(t, "131077:00ff10:", id.String())

	for _, text := range []string{"", "order-1", "1::01", "-1:01:01", "1:0:01", "1:01:zz", "1:01:01:01", "2147483648:01:01", "1:" + strings.Repeat("00", 65) + ":"} {
		_, err := jms.ParseXID(text)
		require.ErrorIs(t, err, jms.ErrInvalidConfig, text)
	}
}

func FuzzParseXID(f *testing.F) {
	f.Add("1:0a1b:01")
	f.Add("+7:FF:")
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := jms.ParseXID(text); err == nil {
			again, err := jms.ParseXID(id.String())
			require.NoError(t, err)
			require.Equal(t, id, again)
		}
	})
}
