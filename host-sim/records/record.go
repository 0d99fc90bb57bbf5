// Package records keeps what came of each execution, in a folder that several hosts may share.
//
// Each host appends to a segment file of its own, so there are no locks. A segment is JSON
// lines: a header that names the format's version, and then one Record a line.
package records

import (
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jms-connector/jms-connector/schemas"
)

const (
	formatName = "host-sim executions"
	// formatVersion rises only when an older reader would misread a record. A new key needs no new version.
	formatVersion  = 1
	segmentPattern = "executions-*.jsonl"
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Outcome says how an execution ended.
type Outcome string

// The outcomes. The last two are records of their own, about a message that a listener gave up.
const (
	Succeeded    Outcome = "succeeded"
	Failed       Outcome = "failed"
	DeadLettered Outcome = "dead_lettered"
	Dropped      Outcome = "dropped"
)

// Outcomes lists every outcome.
func Outcomes() []Outcome { return []Outcome{Succeeded, Failed, DeadLettered, Dropped} }

// Record is one execution.
type Record struct {
	// Time is when it started.
	Time           time.Time `json:"time"`
	Process        string    `json:"process"`
	Outcome        Outcome   `json:"outcome"`
	DurationMicros int64     `json:"durationMicros"`
	// Source is a destination, or a file and line.
	Source        string `json:"source,omitempty"`
	MessageID     string `json:"messageId,omitempty"`
	CorrelationID string `json:"correlationId,omitempty"`
	DeliveryCount int    `json:"deliveryCount,omitzero"`
	// Step is the one that failed.
	Step    string            `json:"step,omitempty"`
	Error   string            `json:"error,omitempty"`
	TraceID string            `json:"traceId,omitempty"`
	Tracked map[string]string `json:"tracked,omitempty"`
	// Document is set only by a process that archives.
	Document *Document `json:"document,omitempty"`
}

// Document is what an execution started with.
type Document struct {
	Type schemas.DestinationType `json:"destinationType"`
	// Text holds a body that is UTF-8, and Bytes any other.
	Text       string         `json:"text,omitempty"`
	Bytes      []byte         `json:"base64,omitempty"`
	Properties jsontext.Value `json:"properties,omitempty"`
}

func (r *Record) size() int {
	const overhead, perTracked = 512, 256
	size := overhead + len(r.Error) + len(r.CorrelationID) + perTracked*len(r.Tracked)
	if d := r.Document; d != nil {
		size += len(d.Text) + len(d.Bytes) + len(d.Properties)
	}
	return size
}

// Line gives the record as one line of JSON.
func (r *Record) Line() ([]byte, error) {
	line, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))
	return append(line, '\n'), err
}

// DefaultDir is beside the embedded broker's default file.
func DefaultDir() string { return filepath.Join(xdg.StateHome, "jms-connector", "executions") }
