package records

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	roomy = Retention{MaxBytes: 1 << 30, MaxAge: time.Hour}
	start = time.Date(2020, 1, 2, 3, 4, 5, 6000, time.UTC)
)

func write(t *testing.T, dir string, retention Retention, records ...*Record) {
	w, err := NewWriter(dir, retention, func(err error) { t.Error(err) })
	if !assert.NoError(t, err) {
		return
	}
	for _, record := range records {
		w.Append(record)
	}
	w.Close()
}

func search(t *testing.T, dir string, query Query) []*Record {
	found, err := Search(dir, query, func(err error) { t.Error(err) })
	require.NoError(t, err)
	return found
}

func numbered(process string, count int) (records []*Record) {
	for i := range count {
		records = append(records, &Record{Time: start.Add(time.Duration(i) * time.Second), Process: process, Outcome: Succeeded, MessageID: strconv.Itoa(i)})
	}
	return records
}

// The golden file is never written again: a change that it does not survive needs a new version.
func TestVersion1IsReadAndWrittenAsItWas(t *testing.T) {
	records := []*Record{
		{
			Time: start, Process: "orders", Outcome: Failed, DurationMicros: 1500, Source: "queue:orders", MessageID: "ID:1", CorrelationID: "c", DeliveryCount: 2,
			Step: "post", Error: "step post: 503", TraceID: "4bf92f3577b34da6a3ce929d0e0e4736", Tracked: Properties{{"city", "東京"}, {"order", "9007199254740993"}},
			Document: &Document{Type: "text", Text: "a\nb", Properties: []byte(`[{"key":"n","type":"int","value":1}]`)},
		},
		{Time: start.Add(time.Second), Process: "images", Outcome: Succeeded, Document: &Document{Type: "bytes", Bytes: []byte{0xff}}},
	}
	assert.Equal(t, records, search(t, "testdata/v1", Query{Limit: 10}))
	dir := t.TempDir()
	write(t, dir, roomy, records...)
	golden, err := os.ReadFile("testdata/v1/executions-golden.jsonl")
	require.NoError(t, err)
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	require.Len(t, paths, 1)
	written, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	assert.Equal(t, string(golden), string(written))
}

func TestSeveralWritersShareAFolder(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for _, process := range []string{"a", "b", "c"} {
		writers.Go(func() { write(t, dir, roomy, numbered(process, 500)...) })
	}
	writers.Wait()
	assert.Len(t, search(t, dir, Query{Limit: 10_000}), 1500)
	assert.Equal(t, numbered("b", 500)[497:], search(t, dir, Query{Process: "b", Limit: 3}))
}

func TestRetentionRemovesOnlyTheOldestSegments(t *testing.T) {
	dir, small := t.TempDir(), Retention{MaxBytes: 64 << 10, MaxAge: time.Hour}
	aged, foreign := filepath.Join(dir, "executions-aged.jsonl"), filepath.Join(dir, "notes.jsonl")
	for _, path := range []string{aged, foreign} {
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		require.NoError(t, os.Chtimes(path, start, start))
	}
	write(t, dir, small)
	assert.NoFileExists(t, aged)

	all := numbered("a", 5000)
	write(t, dir, small, all...)
	found, err := segments(dir)
	require.NoError(t, err)
	var total int64
	for _, segment := range found {
		total += segment.Size()
	}
	assert.LessOrEqual(t, total, small.MaxBytes+200)
	assert.Equal(t, all[4800:], search(t, dir, Query{Limit: 200}))
	assert.FileExists(t, foreign)
}

func TestAWriterGoesOnAfterAnotherHostRemovedItsSegment(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "records")
	w, err := NewWriter(dir, roomy, func(err error) { t.Error(err) })
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(dir))
	w.Append(numbered("a", 1)[0])
	w.Close()
	assert.Len(t, search(t, dir, Query{Limit: 10}), 1)
}

func TestWhatCannotBeReadIsNamedAndPassedOver(t *testing.T) {
	dir := t.TempDir()
	const record = `{"time":"2020-01-02T03:04:05Z","process":"a","outcome":"succeeded","addedLater":1}` + "\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "executions-1.jsonl"), []byte(`{"format":"host-sim executions","version":1}`+"\n{\n"+record+`{"time":"20`), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "executions-2.jsonl"), []byte(`{"format":"host-sim executions","version":2}`+"\n"+record), 0o600))
	var warnings []string
	found, err := Search(dir, Query{Limit: 10}, func(err error) { warnings = append(warnings, err.Error()) })
	require.NoError(t, err)
	assert.Len(t, found, 1)
	assert.ElementsMatch(t, []string{
		"executions-1.jsonl: line 2 is damaged", "executions-2.jsonl: its records have version 2, and this host reads only version 1",
	}, warnings)
}
