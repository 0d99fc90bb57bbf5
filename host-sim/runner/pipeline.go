package runner

import (
	"context"
	"slices"
	"sync"

	"github.com/jms-connector/jms-connector/internal/batch"
)

// maxStagedBytes bounds the documents that wait between two stages.
const maxStagedBytes = 1 << 20

// pipeline runs the executions of a Get, of files or of stdin. Each stage is the steps up to a send. An execution
// enters the next stage once the broker has confirmed its message, and meanwhile the stage goes on
// with the next document. So sends travel and commit in batches, and still no step runs before the send above it is safe.
// An execution that fails ends at once, and yet goes on through the stages, to fail each transaction batch that it was bound for.
type pipeline struct {
	stages []*stage
	// ended is told of each execution that has ended, from any goroutine.
	ended   func(e *execution, err error)
	running sync.WaitGroup

	mu sync.Mutex
	// cutShort says that the input did not reach its end, so an incomplete transaction batch is not sent.
	cutShort bool
	err      error
}

type stage struct {
	steps []*step
	// send is nil in the last stage.
	send    *step
	waiting *batch.Queue[*execution]
	// turns keeps an execution that sends nothing from reaching the next stage before those ahead of it. It is nil
	// where nothing follows, and for transaction batches, whose end may be any number of executions away.
	turns *batch.Queue[turn]
}

type turn struct {
	execution *execution
	result    <-chan error
}

func (r *run) newPipeline(ended func(*execution, error)) *pipeline {
	p := &pipeline{ended: ended}
	for steps := r.steps; ; {
		s := &stage{steps: steps, waiting: batch.NewQueue[*execution](maxStagedBytes)}
		p.stages = append(p.stages, s)
		i := slices.IndexFunc(steps, func(s *step) bool { return s.output != nil })
		if i < 0 {
			break
		}
		s.steps, s.send, steps = steps[:i], steps[i], steps[i+1:]
	}
	for i, s := range p.stages {
		if p.hasWork(i+1) && !s.send.output.batches {
			s.turns = batch.NewQueue[turn](maxStagedBytes)
			p.running.Go(func() { p.runTurns(i) })
		}
		p.running.Go(func() { p.runStage(i) })
	}
	return p
}

// advance takes an execution to a stage, or ends it. It waits while that stage is behind.
func (p *pipeline) advance(e *execution, to int, err error) {
	if err != nil {
		p.fail(e, err)
	}
	if p.hasWork(to) {
		_ = p.stages[to].waiting.Put(context.Background(), e, e.Size()) // It closes only after the stage before it has ended.
	} else if e.failure == nil {
		p.ended(e, nil)
	}
}

func (p *pipeline) hasWork(i int) bool {
	return i < len(p.stages) && (len(p.stages[i].steps) > 0 || p.stages[i].send != nil)
}

func (p *pipeline) fail(e *execution, err error) {
	e.failure = err
	p.ended(e, err)
}

func (p *pipeline) runStage(i int) {
	s := p.stages[i]
	for executions, err := s.waiting.Take(context.Background()); err == nil; executions, err = s.waiting.Take(context.Background()) {
		for _, e := range executions {
			p.runExecution(i, e)
		}
	}
	if s.send == nil {
		return
	}
	sender := s.send.output.sender.Load()
	end := sender.Close
	p.mu.Lock()
	if p.cutShort {
		end = sender.Interrupt
	}
	p.mu.Unlock()
	if err := end(); err != nil {
		p.mu.Lock()
		p.cutShort, p.err = true, err
		p.mu.Unlock()
	}
	if s.turns != nil {
		s.turns.Close()
	} else {
		p.stages[i+1].waiting.Close()
	}
}

func (p *pipeline) runExecution(i int, e *execution) {
	s := p.stages[i]
	var ctx context.Context
	if e.failure == nil {
		err := e.perform(s.steps)
		if err == nil && s.send != nil {
			ctx, err = e.enter(s.send)
		}
		if err != nil {
			p.fail(e, err)
		}
	}
	switch done := p.handOver(i, e); {
	case ctx != nil:
		s.send.output.send(ctx, e, func(err error) { done(e.leave(ctx, s.send, err)) })
	case e.failure != nil && s.send != nil && s.send.output.batches && e.wasBoundFor(s.send):
		s.send.output.failBatch(e, func() { done(nil) })
	default:
		done(nil)
	}
}

// handOver gives what takes an execution on from its stage, once it is done there.
func (p *pipeline) handOver(i int, e *execution) func(error) {
	turns := p.stages[i].turns
	if turns == nil {
		return func(err error) { p.advance(e, i+1, err) }
	}
	result := make(chan error, 1)
	_ = turns.Put(context.Background(), turn{e, result}, e.Size()) // It closes only after the stage's last execution.
	return func(err error) { result <- err }
}

func (p *pipeline) runTurns(i int) {
	s := p.stages[i]
	for turns, err := s.turns.Take(context.Background()); err == nil; turns, err = s.turns.Take(context.Background()) {
		for _, t := range turns {
			p.advance(t.execution, i+1, <-t.result)
		}
	}
	p.stages[i+1].waiting.Close()
}

// wasBoundFor is false only if a failed execution's document was read, and the step's condition rules it out.
func (e *execution) wasBoundFor(s *step) bool {
	if s.condition == nil || e.failedAt == "" {
		return true
	}
	holds, err := s.condition.Holds(e.lookup)
	return holds || err != nil
}

// feed runs an execution's first stage, or fails it with err. Its calls must not overlap, nor follow finish.
func (p *pipeline) feed(e *execution, err error) {
	if err != nil {
		p.fail(e, err)
	}
	p.runExecution(0, e)
}

// finish returns once every execution has ended.
func (p *pipeline) finish(cutShort bool) error {
	p.mu.Lock()
	p.cutShort = p.cutShort || cutShort
	p.mu.Unlock()
	p.stages[0].waiting.Close()
	p.running.Wait()
	return p.err
}
