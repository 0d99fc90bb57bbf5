package main

import (
	"context"

	"github.com/jms-connector/jms-connector/plugin/client"
)

// supervise is Supervisor.Run for a command that has one operation, which it runs on h.plugin.
func (h *host) supervise(ctx context.Context, run func() error) error {
	restarting := func(cause error) { h.logf("restarting the plugin: %v", cause) }
	return h.supervisor.Run(ctx, restarting, func(plugin *client.Plugin) error {
		h.plugin = plugin.WithContainer(h.container)
		return run()
	})
}
