package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jms-connector/jms-connector/internal/procgroup"
	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

// exitPermanent is sysexits.h's EX_DATAERR.
const exitPermanent = 65

// shell runs listen's --exec command. A message reaches it only through stdin and variables, never as part of the command.
type shell struct {
	console  *console
	children *children
	script   string
	// timeout is 0 for none.
	timeout time.Duration
	typed   bool
	// replyType is empty for one that suits the request.
	replies   bool
	replyType schemas.DestinationType
}

func (h *host) newShell(script, timeout string, typed bool, problems *schemas.Problems) *shell {
	s := &shell{console: h.console, children: &h.children, script: script, typed: typed}
	if strings.TrimSpace(script) == "" {
		// An empty command succeeds, and so would throw every message away.
		problems.Addf("exec", "needs a command; to print the messages, leave it out, and the flags that go with it")
	}
	if timeout != "" {
		var err error
		if s.timeout, err = schemas.ParseDuration(timeout); err != nil || s.timeout <= 0 {
			problems.Addf("execution_timeout", "must be milliseconds above 0, or a time such as 30s, not %q", timeout)
		}
	}
	return s
}

func (s *shell) run(ctx context.Context, execution *client.Execution) error {
	if s.replies && !execution.ReplyTo.IsZero() {
		return s.answer(ctx, execution)
	}
	return s.runInto(ctx, &execution.Received, s.console.stdout)
}

func (s *shell) runInto(ctx context.Context, document *profiles.Received, stdout io.Writer) error {
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("the command ran past --execution-timeout %v", s.timeout))
		defer cancel()
	}
	variables := s.variables(document)
	for _, variable := range variables {
		if name, value, _ := strings.Cut(variable, "="); strings.Contains(value, "\x00") {
			return client.Permanent(fmt.Errorf("%s would have a NUL, which no environment variable can hold", name))
		}
	}
	stdin, err := fileOf(document.Body)
	if err != nil {
		return client.Fatal(fmt.Errorf("cannot pass the document to the command: %w", err))
	}
	defer discard(stdin)
	command := s.command(ctx)
	command.Env = append(os.Environ(), variables...)
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, s.console.stderr
	if err := s.children.start(command); errors.Is(err, syscall.E2BIG) {
		return client.Permanent(errors.New("its headers or properties are too large for environment variables"))
	} else if err != nil && ctx.Err() == nil {
		return client.Fatal(fmt.Errorf("cannot start the command: %w", err))
	}
	err = s.children.wait(command)
	switch {
	case command.ProcessState != nil && command.ProcessState.Success():
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case command.ProcessState.ExitCode() == exitPermanent:
		return client.Permanent(fmt.Errorf("the command ended with %w", err))
	}
	return fmt.Errorf("the command ended with %w", err)
}

// fileOf is for a command's stdin. Through a pipe, a command that outlived host-sim would take the start of a document for all of it.
func fileOf(body []byte) (*os.File, error) {
	file, err := os.CreateTemp("", "host-sim-document-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // So that not even a crash leaves it behind. Windows allows this only once it is closed.
	if _, err := file.WriteAt(body, 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func discard(file *os.File) { _, _ = file.Close(), os.Remove(file.Name()) }

func (s *shell) command(ctx context.Context) *exec.Cmd {
	program, option := "/bin/sh", "-c"
	if runtime.GOOS == "windows" {
		program, option = "cmd", "/C"
	}
	command := exec.CommandContext(ctx, program, option, s.script)
	procgroup.Isolate(command)
	command.Cancel = func() error { return procgroup.Kill(command) }
	return command
}

// variables sets even the absent headers, to empty, so that none is inherited from our own environment.
func (s *shell) variables(d *profiles.Received) []string {
	return []string{
		"JMS_MESSAGE_ID=" + d.MessageID,
		"JMS_DESTINATION=" + d.Destination.String(),
		"JMS_DESTINATION_TYPE=" + string(d.Type),
		"JMS_CORRELATION_ID=" + d.CorrelationID,
		"JMS_MESSAGE_TYPE=" + d.MessageType,
		"JMS_SENDER_ID=" + d.SenderID,
		"JMS_MESSAGE_CLASS=" + string(d.Class),
		"JMS_PRIORITY=" + strconv.Itoa(d.Priority),
		"JMS_DELIVERY_MODE=" + string(d.DeliveryMode),
		"JMS_REPLY_TO=" + d.ReplyTo.String(),
		"JMS_TIMESTAMP=" + strconv.FormatInt(d.Timestamp, 10),
		"JMS_EXPIRATION_TIME=" + strconv.FormatInt(d.Expiration, 10),
		"JMS_REDELIVERED=" + strconv.FormatBool(d.Redelivered),
		"JMS_DELIVERY_COUNT=" + strconv.Itoa(d.DeliveryCount),
		"JMS_PROPERTIES=" + string(profiles.AppendProperties(nil, d.Properties, s.typed)),
	}
}
