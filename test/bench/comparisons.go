package main

import (
	"context"

	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/testbed"
)

type runner func(context.Context, testbed.Workload) (testbed.BenchResult, error)

// comparison is one kind of work. Its first contender is the Java client with the same guarantee.
type comparison struct {
	name       string
	receives   bool
	contenders []*contender
}

type contender struct {
	name string
	run  runner
	// slow contenders sync the broker's disk for each message.
	slow  bool
	rates []float64
}

// batchSize is that of the Java client's batches by hand, which show the broker's ceiling.
func batchSize(w testbed.Workload) int {
	const maxCount, maxBytes = 100, 8 << 20
	return max(1, min(maxCount, maxBytes/max(w.BodySize, 1)))
}

func comparisons(java *testbed.JavaBench, ours *connector) []comparison {
	with := func(run func(context.Context, testbed.Workload, int) (testbed.BenchResult, error), n func(testbed.Workload) int) runner {
		return func(ctx context.Context, w testbed.Workload) (testbed.BenchResult, error) { return run(ctx, w, n(w)) }
	}
	one := func(testbed.Workload) int { return 1 }
	const viaClient, viaCLI = "connector, plugin/client", "connector, host-sim"
	return []comparison{
		{name: "Send, defaults", contenders: []*contender{
			{name: "Java, each send confirmed", run: java.Send, slow: true},
			{name: viaClient, run: ours.send(schemas.Send{})},
			{name: viaCLI, run: ours.sendCommand},
			{name: "Java, batched by hand (ceiling)", run: with(java.SendBatched, batchSize)},
		}},
		{name: "Send, transactions of 1", contenders: []*contender{
			{name: "Java", run: with(java.SendBatched, one), slow: true},
			{name: viaClient, run: ours.send(schemas.Send{UseTransaction: true}), slow: true},
		}},
		{name: "Listen, transacted", receives: true, contenders: []*contender{
			{name: "Java, commit per message", run: with(java.ListenTransacted, one), slow: true},
			{name: viaClient, run: ours.listen(schemas.Listen{UseTransaction: true})},
			{name: viaCLI, run: ours.receiveCommand("listen", "--use-transaction", "--stop-after")},
			{name: "Java, batched by hand (ceiling)", run: with(java.ReceiveBatched, batchSize)},
		}},
		{name: "Receive, no transaction", receives: true, contenders: []*contender{
			{name: "Java, client acknowledge", run: java.ListenClientAck},
			{name: viaClient + " Listen", run: ours.listen(schemas.Listen{})},
			{name: viaCLI + " get", run: ours.receiveCommand("get", "--receive-mode", "limited", "--max-messages")},
		}},
		{name: "Listen, at most once", receives: true, contenders: []*contender{
			{name: "Java, commit per message", run: with(java.ListenTransacted, one), slow: true},
			{name: viaClient, run: ours.listen(schemas.Listen{DeliveryPolicy: schemas.AtMostOnce}), slow: true},
		}},
	}
}
