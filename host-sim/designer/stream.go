package designer

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/schemas"
)

const frameEvery = 250 * time.Millisecond

// work is an operation that the page watches. It stops cleanly when ctx ends.
type work[Request any] func(ctx context.Context, plugin *client.Plugin, request Request, feed *feed) error

// stream serves a run as JSON lines of frames. The run lasts no longer than its request, so it stops when the tab
// closes, or takes in nothing for too long. The work never waits for the tab: it only writes to the feed.
func stream[Request runRequest](s *Server, operation schemas.Operation, do work[Request]) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, ok := readRequest[Request](w, r)
		if !ok {
			return
		}
		w.Header().Set("Content-Type", "application/x-ndjson")
		ctx, stop := context.WithCancel(r.Context())
		defer stop()
		id, err := s.runs.add(stop)
		feed := newFeed(id)
		if err != nil {
			_ = writeLine(w, feed.last(err)) // Nothing has been done that the tab must learn of.
			return
		}
		defer s.runs.remove(id)

		ended := make(chan error, 1)
		go func() {
			plugin, err := s.checked(ctx, operation, request)
			if err == nil {
				err = do(ctx, plugin, request, feed)
			}
			if errors.Is(err, context.Canceled) {
				err = nil
			}
			ended <- err
		}()
		last := relay(w, feed, ended, stop)
		if last.Done > 0 || last.Failed > 0 {
			s.options.Logf("%s ended: %d done, %d failed", r.URL.Path[len("/api/"):], last.Done, last.Failed)
		}
		_ = writeLine(w, last) // If the tab has gone, the log has had the counts.
	}
}

// relay writes frames until the work has ended, and returns the last one.
func relay(w http.ResponseWriter, feed *feed, ended <-chan error, stop func()) frame {
	ticks := time.NewTicker(frameEvery)
	defer ticks.Stop()
	for writeLine(w, feed.next()) == nil {
		select {
		case err := <-ended:
			return feed.last(err)
		case <-ticks.C:
		}
	}
	stop()
	return feed.last(<-ended)
}
