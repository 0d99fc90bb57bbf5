// Package convert translates between the connector's own types and the protocol's,
// for the plugin's server and its client alike.
package convert

import (
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/jms-connector/jms-connector/jms"
	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
	"github.com/jms-connector/jms-connector/schemas"
)

// Text makes free text fit a protobuf string: one invalid byte would fail the whole stream.
func Text(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// ErrorToProto keeps nil.
func ErrorToProto(err *jms.Error) *protocol.Error {
	if err == nil {
		return nil
	}
	return &protocol.Error{Kind: Text(string(err.Kind)), Message: Text(err.Message), Code: Text(err.Code)}
}

// ErrorFromProto keeps nil.
func ErrorFromProto(err *protocol.Error) *jms.Error {
	if err == nil {
		return nil
	}
	return &jms.Error{Kind: jms.Kind(err.GetKind()), Message: err.GetMessage(), Code: err.GetCode()}
}

// ToStatus makes the gRPC status that ends a call; nil stays nil.
func ToStatus(err error) error {
	if err == nil {
		return nil
	}
	failure, code := &protocol.Failure{}, codes.InvalidArgument
	if problems, ok := errors.AsType[schemas.Problems](err); ok {
		for _, p := range problems {
			failure.Problems = append(failure.Problems, &protocol.Problem{Field: Text(p.Field), Kind: string(p.Kind), Message: Text(p.Message)})
		}
	} else {
		failure.Error, code = ErrorToProto(jms.Classify(err)), codes.Aborted
	}
	detailed, detailErr := status.New(code, Text(err.Error())).WithDetails(failure)
	if detailErr != nil {
		return err
	}
	return detailed.Err()
}

// PluginGone is the code of a call that the plugin did not live to answer.
const PluginGone = "PluginGone"

// FromStatus gives back what ToStatus was given: schemas.Problems or a *jms.Error.
// Any other failure of a call means that the plugin could not be reached.
func FromStatus(err error) error {
	if err == nil {
		return nil
	}
	ended := status.Convert(err)
	for _, detail := range ended.Details() {
		failure, ok := detail.(*protocol.Failure)
		if !ok {
			continue
		}
		if failure.GetError() != nil {
			return ErrorFromProto(failure.GetError())
		}
		var problems schemas.Problems
		for _, p := range failure.GetProblems() {
			problems = append(problems, schemas.Problem{Field: p.GetField(), Kind: jms.Kind(p.GetKind()), Message: p.GetMessage()})
		}
		return problems
	}
	return &jms.Error{Kind: jms.ErrUnavailable, Code: PluginGone, Message: "the plugin has crashed or been closed: " + ended.Message()}
}
