package main

import (
	"cmp"
	"context"
	"sync"

	"github.com/spf13/cobra"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

// work is what one execution does with its document.
type work func(ctx context.Context, document *profiles.Received) error

func (h *host) listenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "listen",
		Short: "Run a command for each message, or print it, until stopped",
		Long: `Run one execution for each message: the --exec command, or else printing the envelope.
Ctrl-C lets running executions finish and hands the other messages back; a second Ctrl-C kills them.`,
		Example: `  host-sim listen --destination queue:orders
  host-sim listen --destination orders --exec 'curl -fsS --data-binary @- http://localhost:8080/orders' --max-concurrent-executions 8
  host-sim listen --destination topic:prices --durable-subscription --subscription-name audit --stop-after 100`,
		Args: noArguments,
	}
	script := command.Flags().String("exec", "", "A shell `command` to run for each message, with the document on stdin and the headers in "+
		"JMS_* variables. Exit 0 is success, 65 a permanent failure, and anything else a failure.")
	timeout := command.Flags().String("execution-timeout", "", "Kill and fail an --exec command that runs longer than this many `ms`, or a time such as 30s.")
	form := h.addForm(command, h.descriptor.OperationFields(schemas.ListenOperation))
	command.RunE = func(*cobra.Command, []string) error {
		connection, settings := form.read()
		do := h.printEnvelopes(typedValues(settings))
		if command.Flags().Changed("exec") || command.Flags().Changed("execution-timeout") {
			do = h.newShell(*script, *timeout, typedValues(settings), &form.problems).run
		}
		if err := form.check(command.Context(), schemas.ListenOperation, connection, settings); err != nil {
			return err
		}
		return h.listen(command.Context(), connection, settings, do)
	}
	return command
}

// printEnvelopes stops the listener when stdout fails, as no retry would help and no message is to blame.
func (h *host) printEnvelopes(typed bool) work {
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	return func(_ context.Context, document *profiles.Received) error {
		line, _ := buffers.Get().(*[]byte)
		defer buffers.Put(line)
		*line = append(profiles.AppendEnvelope((*line)[:0], document, typed), '\n')
		return client.Fatal(h.print(*line))
	}
}

func (h *host) listen(ctx context.Context, connection, settings schemas.Values, do work) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var printErr error
	var counts progress
	defer counts.show(h.console, "processed")()
	err := h.plugin.Listen(ctx, connection, settings, client.Handler{
		Execute: func(ctx context.Context, execution *client.Execution) error {
			if err := do(ctx, &execution.Received); err != nil {
				return err
			}
			counts.count(false)
			switch {
			case !execution.NeedsAck():
				return nil
			case execution.Transacted():
				return execution.Commit()
			}
			return execution.Ack()
		},
		OnEvent: func(event profiles.Event) {
			if event.Type == profiles.Connected {
				h.logf("listening on %s", event.Destination)
				return
			}
			h.logf("%s", event.Err.Message)
			if event.Type == profiles.Retrying {
				return
			}
			counts.count(true)
			// An --exec command shares the broken stdout, and would fail on every message that is left.
			if printErr = cmp.Or(printErr, h.printError(event.Err)); printErr != nil {
				stop()
			}
		},
	})
	return cmp.Or(err, printErr, counts.err())
}
