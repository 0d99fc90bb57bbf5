package designer

import (
	"context"
	"slices"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

type replayRequest struct{ forms }

// values turns any Move into one that sends dead letters back where they came from.
func (r replayRequest) values() forms {
	r.Settings = append(slices.Clone(r.Settings), schemas.Value{ID: "to", Text: schemas.ToOriginal})
	return r.forms
}

func replay(ctx context.Context, plugin *client.Plugin, request replayRequest, feed *feed) error {
	return plugin.Move(ctx, request.Connection, request.values().Settings, client.MoveOptions{
		OnEvent:   feed.event,
		OnWarning: feed.warn,
		OnResults: func(results []profiles.MoveResult) error {
			for _, result := range results {
				feed.add(resultRow(replayed, result.SendResult))
			}
			return nil
		},
	})
}
