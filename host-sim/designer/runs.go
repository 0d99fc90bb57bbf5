package designer

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/jms-connector/jms-connector/jms"
)

const maxRuns = 16

// runs are the operations under way.
type runs struct {
	mu      sync.Mutex
	stops   map[string]func()
	closed  bool
	running sync.WaitGroup
}

func (r *runs) add(stop func()) (id string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed:
		return "", jms.Errorf(jms.ErrUnavailable, "host-sim design is stopping")
	case len(r.stops) >= maxRuns:
		return "", jms.Errorf(jms.ErrRejected, "%d operations are running already; stop one first", maxRuns)
	case r.stops == nil:
		r.stops = map[string]func(){}
	}
	id = rand.Text()
	r.stops[id] = stop
	r.running.Add(1)
	return id, nil
}

func (r *runs) remove(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.stops, id)
	r.running.Done()
}

// close refuses new runs, and waits for the others.
func (r *runs) close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.running.Wait()
}

type stopRequest struct {
	Run string `json:"run"`
}

// stop leaves the run's stream open, so that the page learns how it ended.
func (s *Server) stop(_ context.Context, request stopRequest) (nothing, error) {
	s.runs.mu.Lock()
	defer s.runs.mu.Unlock()
	if stop := s.runs.stops[request.Run]; stop != nil {
		stop()
	}
	return nothing{}, nil
}
