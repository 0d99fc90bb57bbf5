package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// javaService is a JVM that answers calls, one JSON line each way, in any order.
// It is safe for concurrent use.
type javaService[Request, Result any] struct {
	jvm *jvm

	writeMu sync.Mutex

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]chan<- javaAnswer[Result]

	ended  chan struct{}
	endErr error // set before ended is closed
}

type javaCall[Request any] struct {
	ID      int64   `json:"id"`
	Request Request `json:"request"`
}

type javaAnswer[Result any] struct {
	ID     int64  `json:"id"`
	Result Result `json:"result"`
	Error  string `json:"error"`
}

func startJavaService[Request, Result any](mainClass string, flags []string) (*javaService[Request, Result], error) {
	process, err := startJVM(mainClass, flags, new(logTail))
	if err != nil {
		return nil, err
	}
	s := &javaService[Request, Result]{
		jvm:     process,
		waiting: map[int64]chan<- javaAnswer[Result]{},
		ended:   make(chan struct{}),
	}
	go s.routeAnswers()
	return s, nil
}

func (s *javaService[Request, Result]) routeAnswers() {
	defer close(s.ended)
	answers := json.NewDecoder(s.jvm.stdout)
	for {
		var answer javaAnswer[Result]
		if err := answers.Decode(&answer); err != nil {
			s.endErr = errors.Join(s.jvm.stdout.Close(), s.jvm.failure(fmt.Errorf("it stopped answering: %w", err)))
			return
		}
		s.mu.Lock()
		caller, found := s.waiting[answer.ID]
		delete(s.waiting, answer.ID)
		s.mu.Unlock()
		if found {
			caller <- answer
		}
	}
}

// call gives the result, or the text of the Java exception. When ctx ends, it stops waiting; Java's work goes on.
func (s *javaService[Request, Result]) call(ctx context.Context, request Request) (Result, error) {
	var none Result
	answered := make(chan javaAnswer[Result], 1)
	s.mu.Lock()
	s.lastID++
	id := s.lastID
	s.waiting[id] = answered
	s.mu.Unlock()

	s.writeMu.Lock()
	err := json.NewEncoder(s.jvm.stdin).Encode(javaCall[Request]{ID: id, Request: request})
	s.writeMu.Unlock()
	if err != nil {
		return none, s.jvm.failure(err)
	}

	select {
	case answer := <-answered:
		if answer.Error != "" {
			return none, errors.New(answer.Error)
		}
		return answer.Result, nil
	case <-s.ended:
		return none, s.endErr
	case <-ctx.Done():
		return none, s.jvm.failure(ctx.Err())
	}
}
