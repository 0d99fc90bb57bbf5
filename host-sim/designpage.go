package main

import (
	"github.com/spf13/cobra"

	"github.com/jms-connector/jms-connector/host-sim/designer"
)

func (h *host) designPageCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "design",
		Short: "Serve a page to design, try and save a process in the browser",
		Long: `Serve the design page on 127.0.0.1, and print its URL. Whoever has that URL can act as you, so keep it to yourself.
Saved processes, and copies of the messages that the page removes, go into the current folder.
Ctrl-C stops the page's listeners cleanly, and ends.`,
		Example: `  host-sim design
  host-sim design --port 8800`,
		Args: noArguments,
	}
	port := command.Flags().Uint16("port", 0, "The port's `number`. Without it, a free one.")
	command.RunE = func(*cobra.Command, []string) error {
		server, err := designer.Listen(designer.Options{Port: int(*port), Supervisor: h.supervisor, Container: h.container, Logf: h.logf})
		if err != nil {
			return err
		}
		h.logf("open this URL in a browser; Ctrl-C stops the page")
		if err := h.print([]byte(server.URL() + "\n")); err != nil {
			return err
		}
		return server.Serve(command.Context())
	}
	return command
}
