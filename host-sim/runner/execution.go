package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/jms-connector/jms-connector/host-sim/expression"
	"github.com/jms-connector/jms-connector/host-sim/process"
	"github.com/jms-connector/jms-connector/host-sim/records"
	"github.com/jms-connector/jms-connector/host-sim/telemetry"
	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
)

// maxRecordedText bounds an error or a tracked value, either of which may quote a document.
const maxRecordedText = 2000

// action is the work of a step that sends no message.
type action func(ctx context.Context, e *execution) error

// step has one of do and output.
type step struct {
	name string
	kind process.Kind
	// condition is nil for a step that always runs.
	condition *expression.Expression
	do        action
	output    *output
}

// execution is one document's way through the steps. One goroutine at a time has it.
type execution struct {
	document
	run *run
	// ctx has the execution's span, and ends when its work is to be cut off.
	ctx       context.Context
	started   time.Time
	from      Origin
	variables map[string]expression.Value
	archived  *records.Document
	// noted holds tracked values of a body that has been replaced since.
	noted map[string]string
	// delivery is set under a Listen, and number, which counts from 0, under a Get.
	delivery *client.Execution
	number   int64
	// failedAt names the step that failed.
	failedAt string
	// failure is set by a pipeline, which has then ended the execution.
	failure error
}

func (r *run) begin(ctx context.Context, received profiles.Received) *execution {
	e := &execution{run: r, started: time.Now(), document: document{Received: received}, ctx: telemetry.Extract(ctx, received.Properties)}
	e.carried = profiles.Document{CorrelationID: received.CorrelationID, MessageType: received.MessageType, Priority: &e.Priority}
	if r.meter.Started(); r.host.Tracer != nil {
		e.ctx, _ = r.host.Tracer.Start(e.ctx, "process "+r.Name, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(
			attribute.String("messaging.system", "jms"), attribute.String("messaging.operation.type", "process"),
			attribute.String("messaging.destination.name", received.Destination.Name), attribute.String("messaging.message.id", received.MessageID)))
	}
	if r.archive && r.host.Records != nil {
		e.archived = r.archiveOf(&received)
	}
	return e
}

func (r *run) archiveOf(received *profiles.Received) *records.Document {
	archived := &records.Document{Type: received.Type}
	if body := r.secrets.mask(string(received.Body)); utf8.ValidString(body) {
		archived.Text = body
	} else {
		archived.Bytes = []byte(body)
	}
	// A secret that masking would cut out of the JSON's own signs costs the archive its properties.
	if properties := []byte(r.secrets.mask(string(profiles.AppendProperties(nil, received.Properties, true)))); len(received.Properties) > 0 && json.Valid(properties) {
		archived.Properties = properties
	}
	return archived
}

// enter gives the context of a step that is to run, or nil.
func (e *execution) enter(s *step) (context.Context, error) {
	if s.condition != nil {
		if holds, err := s.condition.Holds(e.lookup); err != nil {
			return nil, e.leave(context.Background(), s, faulty("if", err))
		} else if !holds {
			return nil, nil
		}
	}
	if e.run.host.Tracer == nil {
		return e.ctx, nil
	}
	kind := trace.SpanKindInternal
	if s.output != nil {
		kind = trace.SpanKindProducer
	} else if s.kind == process.HTTP {
		kind = trace.SpanKindClient
	}
	ctx, _ := e.run.host.Tracer.Start(e.ctx, s.name, trace.WithSpanKind(kind))
	return ctx, nil
}

// leave ends a step, and names it in its error.
func (e *execution) leave(ctx context.Context, s *step, err error) error {
	if err != nil {
		e.failedAt, err = s.name, e.run.secrets.maskError(fmt.Errorf("step %s: %w", s.name, err))
	}
	e.endSpan(ctx, err)
	return err
}

func (e *execution) endSpan(ctx context.Context, err error) {
	if e.run.host.Tracer == nil {
		return
	}
	span := trace.SpanFromContext(ctx)
	if err != nil {
		span.SetStatus(codes.Error, shorten(err.Error()))
	}
	span.End()
}

// perform runs steps in order, and waits for each.
func (e *execution) perform(steps []*step) error {
	for _, s := range steps {
		ctx, err := e.enter(s)
		switch {
		case ctx == nil:
		case s.output != nil:
			err = e.leave(ctx, s, s.output.sendNow(ctx, e))
		default:
			err = e.leave(ctx, s, s.do(ctx, e))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// end records the outcome.
func (e *execution) end(err error) {
	r, duration := e.run, time.Since(e.started)
	err = r.secrets.maskError(err)
	e.endSpan(e.ctx, err)
	r.meter.Ended(duration, err != nil, e.failedAt)
	level, outcome, count := slog.LevelDebug, records.Succeeded, &r.succeeded
	if err != nil {
		level, outcome, count = slog.LevelWarn, records.Failed, &r.failed
	}
	count.Add(1)
	logged := r.log.Enabled(e.ctx, level)
	if !logged && r.host.Records == nil {
		return
	}
	record := &records.Record{
		Time: e.started.UTC(), Process: r.Name, Outcome: outcome, DurationMicros: duration.Microseconds(), Source: e.source(), Step: e.failedAt,
		MessageID: e.MessageID, CorrelationID: shorten(r.secrets.mask(e.CorrelationID)), DeliveryCount: e.DeliveryCount, Document: e.archived,
	}
	if err != nil {
		record.Error = shorten(err.Error())
	}
	if span := trace.SpanContextFromContext(e.ctx); span.IsValid() {
		record.TraceID = span.TraceID().String()
	}
	if logged {
		r.logRecord(e.ctx, level, "execution "+string(outcome), record)
	}
	if r.host.Records != nil {
		record.Tracked = e.tracked()
		r.host.Records.Append(record)
	}
}

func (e *execution) source() string {
	if e.from.Path != "" {
		return e.from.String()
	}
	return e.Destination.String()
}

// tracked leaves out a value that the execution does not have, as when it failed before the step that sets it.
func (e *execution) tracked() records.Properties {
	values := make(records.Properties, 0, len(e.run.track))
	for _, t := range e.run.track {
		if text, found := e.noted[t.name]; found {
			values = append(values, records.Property{Name: t.name, Value: text})
		} else if text, err := t.value.Text(e.lookup); err == nil {
			values = append(values, records.Property{Name: t.name, Value: shorten(e.run.secrets.mask(text))})
		}
	}
	return values
}

// noteTracked keeps the tracked values that the document gives, before a step replaces it.
func (e *execution) noteTracked() {
	if e.run.host.Records == nil {
		return
	}
	for _, t := range e.run.track {
		_, noted := e.noted[t.name]
		if names := t.value.Names(); noted || !slices.Contains(names, "body") && !slices.Contains(names, "text") {
			continue
		}
		if text, err := t.value.Text(e.lookup); err == nil {
			if e.noted == nil {
				e.noted = map[string]string{}
			}
			e.noted[t.name] = shorten(e.run.secrets.mask(text))
		}
	}
}

func (r *run) logRecord(ctx context.Context, level slog.Level, message string, record *records.Record) {
	attributes := slices.DeleteFunc([]slog.Attr{
		slog.String("source", record.Source), slog.String("message_id", record.MessageID), slog.String("trace_id", record.TraceID), slog.String("error", record.Error),
	}, func(a slog.Attr) bool { return a.Value.String() == "" })
	r.log.LogAttrs(ctx, level, message, attributes...)
}

func shorten(text string) string {
	if len(text) <= maxRecordedText {
		return text
	}
	return strings.ToValidUTF8(text[:maxRecordedText], "") + "…"
}
