package client

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
	"github.com/jms-connector/jms-connector/schemas"
)

// pluginDouble is a test double for a plugin that serves one Listen. Its embedded interface is nil.
type pluginDouble struct {
	protocol.ConnectorClient
	stream *streamDouble
}

func (p pluginDouble) Listen(context.Context, ...grpc.CallOption) (protocol.Connector_ListenClient, error) {
	return p.stream, nil
}

// streamDouble says what the test scripts, and ends at Finish. Its embedded interface is nil.
type streamDouble struct {
	grpc.ClientStream
	script   chan *protocol.ListenResponse
	finished chan struct{}
}

func (s *streamDouble) Send(request *protocol.ListenRequest) error {
	if request.GetFinish() {
		close(s.finished)
	}
	return nil
}

func (s *streamDouble) Recv() (*protocol.ListenResponse, error) {
	select {
	case response := <-s.script:
		return response, nil
	case <-s.finished:
		return nil, io.EOF
	}
}

func TestAtMostOnceRunsAMessageWhoseCommitOutlastsTheStopTimeout(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		double := &streamDouble{script: make(chan *protocol.ListenResponse, 1), finished: make(chan struct{})}
		double.script <- &protocol.ListenResponse{Opened: &protocol.ListenOpened{
			Concurrency: 1, DeliveryPolicy: string(schemas.AtMostOnce), StopTimeoutNanos: int64(time.Second),
		}}
		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		time.AfterFunc(time.Minute, func() {
			double.script <- &protocol.ListenResponse{Deliveries: []*protocol.Delivery{{Id: 1}}, Drained: true}
		})
		executions := 0
		require.NoError(t, (&Plugin{rpc: pluginDouble{stream: double}}).Listen(ctx, nil, nil, Handler{Execute: func(ctx context.Context, _ *Execution) error {
			executions++
			assert.NoError(t, ctx.Err())
			return nil
		}}))
		assert.Equal(t, 1, executions)
	})
}
