package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
	"github.com/jms-connector/jms-connector/test/testbed"
)

// connector is our side, always end to end: host, plugin process and broker. Its clock
// includes connecting and closing and, for host-sim, starting both processes.
type connector struct {
	plugin       *client.Plugin
	hostSim, url string
	scratch      string
}

func body(w testbed.Workload) []byte { return bytes.Repeat([]byte("x"), w.BodySize) }

func guard(w testbed.Workload) schemas.Container {
	return schemas.Container{MaxMessageSize: w.BodySize}
}

func (c *connector) send(settings schemas.Send) runner {
	return func(ctx context.Context, w testbed.Workload) (result testbed.BenchResult, err error) {
		settings.Destination = w.Queue
		document, started := profiles.Document{Body: body(w)}, time.Now()
		sender, err := c.plugin.WithContainer(guard(w)).OpenSend(ctx, schemas.Connection{URL: c.url}, settings)
		if err != nil {
			return result, err
		}
		count := func(sent profiles.SendResult) {
			if sent.Err == nil {
				result.Messages++
			}
		}
		for i := 0; i < w.Count && err == nil; i++ {
			err = sender.Send(ctx, document, count)
		}
		err = errors.Join(err, sender.Close())
		result.Elapsed = time.Since(started)
		return result, err
	}
}

// listen is for one execution at a time.
func (c *connector) listen(settings schemas.Listen) runner {
	return func(ctx context.Context, w testbed.Workload) (result testbed.BenchResult, err error) {
		settings.Destination, settings.StopAfter = w.Queue, w.Count
		started := time.Now()
		err = c.plugin.Listen(ctx, schemas.Connection{URL: c.url}, settings, client.Handler{
			Execute: func(_ context.Context, execution *client.Execution) error {
				if len(execution.Body) == w.BodySize && !execution.Redelivered {
					result.Messages++
				}
				return nil
			},
		})
		result.Elapsed = time.Since(started)
		return result, err
	}
}

func (c *connector) sendCommand(ctx context.Context, w testbed.Workload) (testbed.BenchResult, error) {
	input := filepath.Join(c.scratch, "input.txt")
	if err := writeSynced(input, bytes.Repeat(append(body(w), '\n'), w.Count)); err != nil {
		return testbed.BenchResult{}, err
	}
	return c.command(ctx, w, "send", "--lines", input, "--container-property", fmt.Sprintf("%s=%d", schemas.MaxMessageSizeProperty, w.BodySize))
}

// writeSynced keeps the file's write-back from slowing the broker's syncs in the run that follows.
func writeSynced(path string, content []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// receiveCommand puts the count of messages after the last argument.
func (c *connector) receiveCommand(args ...string) runner {
	return func(ctx context.Context, w testbed.Workload) (testbed.BenchResult, error) {
		return c.command(ctx, w, append(args[:len(args):len(args)], strconv.Itoa(w.Count))...)
	}
}

// command counts the lines that host-sim prints: one for each message, and none an error if it exits with 0.
func (c *connector) command(ctx context.Context, w testbed.Workload, args ...string) (testbed.BenchResult, error) {
	command := exec.CommandContext(ctx, c.hostSim, append(args, "--url", c.url, "--destination", w.Queue)...)
	var lines lineCounter
	var stderr bytes.Buffer
	command.Stdout, command.Stderr = &lines, &stderr
	started := time.Now()
	if err := command.Run(); err != nil {
		return testbed.BenchResult{}, fmt.Errorf("%w: %s", err, &stderr)
	}
	return testbed.BenchResult{Messages: int(lines), Elapsed: time.Since(started)}, nil
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
