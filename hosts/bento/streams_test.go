package bento

import (
	"testing"

	"github.com/warpstreamlabs/bento/public/service/integration"
)

const streamTemplate = `
output:
  jms:
    connection: {url: "$URL"}
    destination: queue:$ID
    max_in_flight: $MAX_IN_FLIGHT
    metadata:
      exclude_prefixes: [ $OUTPUT_META_EXCLUDE_PREFIX ]
    batching:
      count: $OUTPUT_BATCH_COUNT
input:
  jms:
    connection: {url: "$URL"}
    destination: queue:$ID
    max_concurrent_executions: 16
    redelivery_delay: 0
`

// Bento marks its AtLeastOnceDelivery as broken by a race, and CheckpointCapture expects the order of a log.
// TestAcknowledgesInAnyOrder covers what they would.
func TestBentosStreamTests(t *testing.T) {
	onEachBroker(t, func(t *testing.T, url string) {
		integration.StreamTests(
			integration.StreamTestStreamSaturatedUnacked(20),
			integration.StreamTestOpenClose(),
			integration.StreamTestOpenCloseIsolated(),
			integration.StreamTestMetadata(),
			integration.StreamTestMetadataFilter(),
			integration.StreamTestSendBatch(10),
			integration.StreamTestSendBatches(6, 6, 3), // With fewer batches than a batch has messages, it repeats payloads.
			integration.StreamTestSendBatchCount(10),
			integration.StreamTestSendBatchCountIsolated(10),
			integration.StreamTestStreamSequential(20),
			integration.StreamTestStreamIsolated(20),
			integration.StreamTestStreamParallel(40),
			integration.StreamTestStreamParallelLossy(40),
			integration.StreamTestStreamParallelLossyThroughReconnect(40),
		).Run(t, streamTemplate,
			integration.StreamTestOptVarSet("URL", url),
			integration.StreamTestOptMaxInFlight(4),
			integration.StreamTestOptPort("unused"), // Or the suite finds one by listening on every interface.
		)
	})
}
