package client

import (
	"context"

	"google.golang.org/grpc"
)

// stream is an operation's two-way stream. Once it is open, the caller's context no
// longer ends it: an operation ends in its own way, which settles what is finished.
type stream[Request, Response any] struct {
	grpc.BidiStreamingClient[Request, Response]
	abort context.CancelFunc
}

type streamCall[Request, Response any] = func(context.Context, ...grpc.CallOption) (grpc.BidiStreamingClient[Request, Response], error)

// openStream sends the settings, and returns the plugin's first answer too.
func openStream[Request, Response any](ctx context.Context, call streamCall[Request, Response], opening *Request) (stream[Request, Response], *Response, error) {
	lasting, abort := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, abort)
	var first *Response
	opened, err := call(lasting)
	if err == nil {
		_ = opened.Send(opening) // gRPC gives the reason for a failed Send to Recv.
		first, err = opened.Recv()
	}
	if !detach() {
		err = ctx.Err()
	}
	if err != nil {
		abort()
		return stream[Request, Response]{}, nil, failure(ctx, err)
	}
	return stream[Request, Response]{BidiStreamingClient: opened, abort: abort}, first, nil
}
