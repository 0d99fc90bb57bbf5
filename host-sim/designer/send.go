package designer

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

const maxSendCount = 100_000

type sendRequest struct {
	forms
	// Document is in Base64, so that a file arrives byte for byte.
	Document []byte `json:"document"`
	Count    string `json:"count"`
}

func send(ctx context.Context, plugin *client.Plugin, request sendRequest, feed *feed) error {
	var problems schemas.Problems
	count, err := strconv.Atoi(cmp.Or(strings.TrimSpace(request.Count), "1"))
	if err != nil || count < 1 || count > maxSendCount {
		problems.Addf("count", "must be a whole number from 1 to %d, not %q", maxSendCount, request.Count)
	}
	if request.Settings.Get("destination") == "" {
		problems.Addf("destination", "is required")
	}
	if problems != nil {
		return problems
	}
	sender, err := plugin.OpenSend(ctx, request.Connection, request.Settings)
	if err != nil {
		return err
	}
	show := func(result profiles.SendResult) { feed.add(resultRow(sent, result)) }
	for range count {
		if err := sender.Send(ctx, profiles.Document{Body: request.Document}, show); err != nil {
			return cmp.Or(sender.Interrupt(), err)
		}
	}
	return sender.Close()
}
