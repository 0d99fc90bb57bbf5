package designer

import (
	"context"
	"errors"
	"time"

	"github.com/jms-connector/jms-connector/plugin/client"
)

type listenRequest struct {
	forms
	// Fail makes each execution fail for good, to try out dead letters.
	Fail bool `json:"fail"`
}

var errTrial = errors.New("the design page was told to fail each execution")

// listen runs a listener whose execution is to copy the message to disk. One that is to fail copies
// it too, since under some settings a failure is the end of a message.
func (s *Server) listen(ctx context.Context, plugin *client.Plugin, request listenRequest, feed *feed) error {
	if err := s.copies.open(); err != nil {
		return err
	}
	return plugin.Listen(ctx, request.Connection, request.Settings, client.Handler{
		OnEvent: feed.event,
		Execute: func(_ context.Context, execution *client.Execution) error {
			started := time.Now()
			if err := s.copies.keep(&execution.Received); err != nil {
				return client.Fatal(err)
			}
			if request.Fail {
				return client.Permanent(errTrial)
			}
			if err := settle(execution); err != nil {
				return err
			}
			r := messageRow(succeeded, &execution.Received, nil)
			r.Duration = time.Since(started).Round(10 * time.Microsecond).String()
			feed.add(r)
			return nil
		},
	})
}

func settle(execution *client.Execution) error {
	switch {
	case !execution.NeedsAck():
		return nil
	case execution.Transacted():
		return execution.Commit()
	}
	return execution.Ack()
}
