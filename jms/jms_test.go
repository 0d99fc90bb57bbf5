package jms_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
)

func TestDestinationSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"orders": "queue:orders", "queue: Orders": "queue:Orders", "QUEUE:orders": "queue:orders", "queue://orders": "queue:orders",
		"dynamicQueues/orders": "queue:orders", "topic:a.b": "topic:a.b", "Topic://a/b": "topic:a/b", "dynamicTopics/t": "topic:t",
		"temp-queue://ID:x:1": "temp-queue:ID:x:1", "temp-topic:t": "temp-topic:t", "queue:topic:x": "queue:topic:x", "заказы": "queue:заказы",
	} {
		d, err := jms.ParseDestination(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, d.String())
	}
	for _, text := range []string{"", " ", "queue:", "topic:// ", "a\nb", "\xff", strings.Repeat("x", jms.MaxDestinationLength+1)} {
		_, err := jms.ParseDestination(text)
		assert.ErrorIs(t, err, jms.ErrInvalidConfig, "%q", text)
	}
}

func FuzzPrintedDestinationsWorkAsInput(f *testing.F) {
	for _, seed := range []string{"orders", "topic://a", "//a", "queue: //a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := jms.ParseDestination(text); err == nil {
			again, err := jms.ParseDestination(d.String())
			require.NoError(t, err)
			require.Equal(t, d, again)
		}
	})
}

func TestAnErrorHasOneKindAndKeepsTheBrokersCode(t *testing.T) {
	refusal := &jms.Error{Kind: jms.ErrUnauthorized, Message: "no", Code: "java.lang.SecurityException"}
	err := jms.Because(jms.ErrRolledBack, "the batch failed", refusal)
	require.ErrorIs(t, err, jms.ErrRolledBack)
	require.NotErrorIs(t, err, jms.ErrUnauthorized)
	assert.Equal(t, &jms.Error{Kind: jms.ErrRolledBack, Message: "document 2: the batch failed: no", Code: refusal.Code},
		jms.Classify(fmt.Errorf("document 2: %w", err)))
	assert.Equal(t, jms.ErrUnavailable, jms.Classify(errors.New("EOF")).Kind)
}

func TestOverlayReplacesByKey(t *testing.T) {
	base := []jms.Entry{{Key: "a", Value: jms.Int(1)}, {Key: "b", Value: jms.Int(2)}}
	assert.Equal(t, []jms.Entry{{Key: "b", Value: jms.Int(2)}, {Key: "a", Value: jms.String("x")}},
		jms.Overlay(base, []jms.Entry{{Key: "a", Value: jms.String("x")}}))
	assert.Equal(t, jms.Int(1), base[0].Value)
}
