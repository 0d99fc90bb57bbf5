package operations

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jms-connector/jms-connector/jms"
)

const (
	// maxBatchBytes bounds a transaction batch, which is held whole so that a bad document never reaches the broker.
	maxBatchBytes = 1 << 30
	// maxResultsAtOnce bounds one report of a large batch.
	maxResultsAtOnce = 4096
)

// batchPublisher serves a Send with a transaction: each batch is exactly one broker transaction.
type batchPublisher struct {
	producer jms.Producer
	report   func([]outgoing) error
	size     int

	open      []outgoing
	openBytes int
	// culprit is the error of the open batch's first bad document.
	culprit *jms.Error
}

func (p *batchPublisher) publish(ctx context.Context, documents []outgoing) error {
	for _, document := range documents {
		if p.openBytes += document.size; p.openBytes > maxBatchBytes && p.culprit == nil && document.message != nil {
			document.finish("", jms.Errorf(jms.ErrTooLarge, "its batch is over %d bytes; lower transaction_batch_size", maxBatchBytes))
		}
		if p.culprit == nil {
			p.culprit = document.result.Err
		}
		if p.culprit != nil {
			document.message = nil
		}
		if p.open = append(p.open, document); len(p.open) == p.size {
			if err := p.end(ctx, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// end closes the open batch, which at the end of the input may be short.
func (p *batchPublisher) end(ctx context.Context, interrupted bool) error {
	switch {
	case len(p.open) == 0:
		return nil
	case p.culprit != nil:
		p.failRest(p.culprit)
	case interrupted:
		p.failRest(errors.New("the input was interrupted before the batch was complete"))
	default:
		p.commit(ctx)
	}
	for part := range slices.Chunk(p.open, maxResultsAtOnce) {
		if err := p.report(part); err != nil {
			return err
		}
	}
	p.open, p.openBytes, p.culprit = p.open[:0], 0, nil
	return nil
}

func (p *batchPublisher) commit(ctx context.Context) {
	err := commit(ctx, p.producer, p.open)
	if blamed, ok := errors.AsType[*jms.BatchError](err); ok {
		culprit := &p.open[blamed.Index]
		culprit.finish("", blamed.Err)
		p.failRest(culprit.result.Err)
	} else if err != nil {
		for i := range p.open {
			p.open[i].finish("", err)
		}
	}
}

// failRest gives every document of the open batch a result that names the cause.
// A second bad document keeps its own fault too, so that one run shows all that need mending.
func (p *batchPublisher) failRest(cause error) {
	for i := range p.open {
		switch own := p.open[i].result.Err; {
		case own == nil:
			p.open[i].finish("", jms.Because(jms.ErrRolledBack, "rolled back with its batch", cause))
		case !errors.Is(cause, own):
			p.open[i].result.Err = jms.Classify(fmt.Errorf("%w; its batch had failed already, at %s", own, cause.Error()))
		}
	}
}
