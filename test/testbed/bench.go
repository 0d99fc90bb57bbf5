package testbed

import (
	"context"
	"fmt"
	"time"
)

// JavaBench is the Java side of the benchmark: ActiveMQ's own client with its stock
// settings and the stock JIT, in one JVM that stays warm from run to run.
//
// Each run has a new connection. The clock starts once that and its sessions are
// open, and before any consumer exists, so nothing is prefetched for free. A
// consumer never settles more than Count messages. If it gets none for ten seconds
// it ends with fewer, so check BenchResult.Messages. After a run's context has
// ended Java may still be at work, and the JavaBench is fit only for Stop.
type JavaBench struct {
	java    *javaService[benchRequest, BenchResult]
	address string
}

// Workload says what one run sends or receives: persistent TextMessages of ASCII.
type Workload struct {
	// Queue is a bare name, without "queue:".
	Queue string `json:"queue"`
	Count int    `json:"count"`
	// BodySize is in bytes. A consumer decodes each body, and fails on any other size.
	BodySize int `json:"bodySize"`
}

// BenchResult is the outcome of one run.
type BenchResult struct {
	// Messages counts those really sent, or received and settled.
	Messages int           `json:"messages"`
	Elapsed  time.Duration `json:"elapsedNanos"`
	// CPU is what the whole client JVM used meanwhile, to the nearest tick of the system's clock.
	CPU time.Duration `json:"cpuNanos"`
}

type benchRequest struct {
	Name    string `json:"workload"`
	Address string `json:"address"`
	Workload
	BatchSize int `json:"batchSize"`
	Consumers int `json:"consumers"`
}

// StartJavaBench starts the JVM for runs against broker. The caller stops it.
func StartJavaBench(broker *ActiveMQ) (*JavaBench, error) {
	service, err := startJavaService[benchRequest, BenchResult]("testbed.Bench", nil)
	if err != nil {
		return nil, err
	}
	return &JavaBench{java: service, address: broker.Addr()}, nil
}

// Send sends each message and waits for the broker to confirm it.
func (b *JavaBench) Send(ctx context.Context, w Workload) (BenchResult, error) {
	return b.run(ctx, "send", w, 1, 1)
}

// SendBatched sends in transactions of batchSize messages.
func (b *JavaBench) SendBatched(ctx context.Context, w Workload, batchSize int) (BenchResult, error) {
	return b.run(ctx, "sendBatched", w, batchSize, 1)
}

// ListenTransacted has this many MessageListeners, each on its own session of one connection, commit each message.
func (b *JavaBench) ListenTransacted(ctx context.Context, w Workload, consumers int) (BenchResult, error) {
	return b.run(ctx, "listenTransacted", w, 1, consumers)
}

// ListenClientAck has one MessageListener acknowledge each message. The client
// does not wait for the broker to apply an acknowledgement, and nor does the clock.
func (b *JavaBench) ListenClientAck(ctx context.Context, w Workload) (BenchResult, error) {
	return b.run(ctx, "listenClientAck", w, 1, 1)
}

// ReceiveBatched receives in transactions of batchSize messages, which shows the broker's ceiling.
func (b *JavaBench) ReceiveBatched(ctx context.Context, w Workload, batchSize int) (BenchResult, error) {
	return b.run(ctx, "receiveBatched", w, batchSize, 1)
}

// Drain empties a queue and counts what it held. It waits as any consumer does for
// the expected messages, which may be none, and half a second for each further one.
func (b *JavaBench) Drain(ctx context.Context, queue string, expected int) (int, error) {
	result, err := b.java.call(ctx, benchRequest{Name: "drain", Address: b.address, Workload: Workload{Queue: queue, Count: expected}})
	return result.Messages, err
}

// Stop ends the JVM.
func (b *JavaBench) Stop() error { return b.java.jvm.stop() }

func (b *JavaBench) run(ctx context.Context, name string, w Workload, batchSize, consumers int) (BenchResult, error) {
	if min(w.Count, batchSize, consumers) < 1 {
		return BenchResult{}, fmt.Errorf("%s: the count, batch size and consumers must be above zero", name)
	}
	result, err := b.java.call(ctx, benchRequest{Name: name, Address: b.address, Workload: w, BatchSize: batchSize, Consumers: consumers})
	if err != nil {
		return BenchResult{}, fmt.Errorf("%s: %w", name, err)
	}
	return result, nil
}
