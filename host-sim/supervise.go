package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/schemas"
)

// settlesWithin is how long a broker may take to notice that a crashed plugin has let go of its
// client id, and how long a plugin must last for the next restart to be prompt again.
const settlesWithin = 5 * time.Second

// supervise runs an operation again, on a new plugin process, whenever the plugin crashes under it.
func (h *host) supervise(ctx context.Context, run func() error) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, MaxInterval: 10 * time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	var restartedAt time.Time
	for err := run(); ; {
		fresh, gone := time.Since(restartedAt) < settlesWithin, client.IsPluginGone(err) || errors.Is(err, errNotRestarted)
		if ctx.Err() != nil || !gone && (!fresh || !errors.Is(err, jms.ErrRejected)) {
			return err
		}
		if !fresh && !errors.Is(err, errNotRestarted) {
			waits.Reset()
		}
		if gone {
			h.logf("restarting the plugin: %v", err)
		}
		select {
		case <-time.After(waits.NextBackOff()):
		case <-ctx.Done():
			return err
		}
		if gone {
			if err = h.restartPlugin(); err != nil {
				continue
			}
			restartedAt = time.Now()
		}
		err = run()
	}
}

var errNotRestarted = errors.New("it did not start")

func (h *host) restartPlugin() error {
	h.plugin.Close()
	plugin, err := client.Launch(h.options)
	if errors.Is(err, jms.ErrUnavailable) {
		return fmt.Errorf("%w: %w", errNotRestarted, err)
	} else if err != nil {
		return err
	}
	h.plugin = plugin.WithContainer(h.container)
	return nil
}

// remaining takes what is done off a setting that counts messages, and reports whether any are still wanted.
func remaining(settings schemas.Values, id string, done int64) (rest schemas.Values, wanted bool) {
	count, err := strconv.ParseInt(strings.TrimSpace(settings.Get(id)), 10, 64)
	if err != nil || done == 0 {
		return settings, true
	}
	return append(slices.Clone(settings), schemas.Value{ID: id, Text: strconv.FormatInt(count-done, 10)}), count > done
}
