package main

import (
	"github.com/spf13/cobra"

	"github.com/jms-connector/jms-connector/schemas"
)

func (h *host) unsubscribeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "unsubscribe",
		Short:   "Delete a durable subscription, with the messages that it holds",
		Example: `  host-sim unsubscribe --subscription-name audit`,
		Args:    noArguments,
	}
	form := h.addForm(command, h.descriptor.OperationFields(schemas.UnsubscribeOperation))
	command.RunE = func(*cobra.Command, []string) error {
		connection, settings := form.read()
		if err := h.plugin.Unsubscribe(command.Context(), connection, settings); err != nil {
			return err
		}
		return printJSON(h.console, struct {
			Unsubscribed string `json:"unsubscribed"`
		}{settings.Get("subscription_name")})
	}
	return command
}
