package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

func (h *host) getCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "get",
		Short: "Take messages and print them as envelopes",
		Long: `Take messages and print each as an envelope. A message leaves the broker only after its line is written.
Ctrl-C keeps what was printed or, with --use-transaction, rolls the whole call back.`,
		Example: `  host-sim get --destination queue:orders
  host-sim get --destination orders --receive-mode limited --max-messages 10 --message-selector 'amount > 100'
  host-sim get --destination orders --receive-mode unlimited-with-timeout --receive-timeout 2s --typed-values > saved.jsonl
  host-sim get --destination DLQ.orders --peek --receive-mode limited --max-messages 20`,
		Args: noArguments,
	}
	form := h.addForm(command, h.descriptor.OperationFields(schemas.GetOperation))
	command.RunE = func(*cobra.Command, []string) error {
		connection, settings := form.read()
		if err := form.check(command.Context(), schemas.GetOperation, connection, settings); err != nil {
			return err
		}
		return h.inBranch(command.Context(), connection, settings, func() error { return h.get(command.Context(), connection, settings) })
	}
	return command
}

func (h *host) get(ctx context.Context, connection, settings schemas.Values) error {
	getter, err := h.plugin.Get(ctx, connection, settings)
	if err != nil {
		return err
	}
	getter.OnWarning = func(warning string) { h.logf("%s", warning) }
	var counts progress
	defer counts.show(h.console, "got")()
	err = h.printItems(ctx, getter, typedValues(settings), &counts)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, context.Canceled) && !getter.Transacted():
		return cmp.Or(getter.Commit(), counts.err())
	case errors.Is(err, context.Canceled):
		err = jms.Errorf(jms.ErrRolledBack, "the call was interrupted, so the messages that were printed are still on the broker")
	}
	return cmp.Or(err, getter.Close())
}

// printItems ends with the error that stopped it, which is io.EOF when the call is complete.
func (h *host) printItems(ctx context.Context, getter *client.Getter, typed bool, counts *progress) error {
	var lines []byte
	for {
		items, err := getter.Next(ctx)
		if err != nil {
			return err
		}
		lines = lines[:0]
		for i := range items {
			item := &items[i]
			if counts.count(item.Err != nil); item.Err != nil {
				lines = append(profiles.AppendError(lines, item.Err), '\n')
			} else {
				lines = append(profiles.AppendEnvelope(lines, &item.Received, typed), '\n')
			}
		}
		if err := h.print(lines); err != nil {
			return err
		}
		getter.Ack()
	}
}
