package main

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/schemas"
)

func (s *shell) planReplies(replies bool, bodyType string, problems *schemas.Problems) {
	if s.replies = replies; bodyType == "" {
		return
	}
	if !replies {
		problems.Addf("reply_type", "applies only with --reply")
	}
	var err error
	s.replyType, err = schemas.Choose(bodyType, schemas.DestinationTypes()...)
	problems.Check("reply_type", err)
}

// answer gathers the command's output in a file. A pipe would stay open, and so hold the
// execution up, for as long as anything that the command has left running.
func (s *shell) answer(ctx context.Context, execution *client.Execution) error {
	output, err := fileOf(nil)
	if err != nil {
		return client.Fatal(fmt.Errorf("cannot keep the command's output: %w", err))
	}
	defer discard(output)
	if err := s.runInto(ctx, &execution.Received, output); err != nil {
		return err
	}
	reply := execution.ReadDocument(io.NewSectionReader(output, 0, math.MaxInt64))
	if reply.Type = s.replyType; reply.Type == "" && execution.Type == schemas.BytesType {
		reply.Type = schemas.BytesType
	}
	return execution.Reply(reply)
}
