package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/plugin/client"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

const (
	stdinName      = "-"
	lineBufferSize = 64 << 10
	// An envelope's line may be longer than its body: JSON escapes a byte in up to six, and the headers come on top.
	envelopeGrowth   = 6
	envelopeHeadroom = 1 << 20
)

// input is where send's documents come from.
type input struct {
	stdin            io.Reader
	files            []string
	lines, envelopes bool
	// fixedDestination says that --destination was given, which beats an envelope's.
	fixedDestination bool
}

// origin is a document's place in the input.
type origin struct {
	file string
	// line is 0 for a whole file.
	line int
}

func (o origin) String() string {
	name := o.file
	if name == stdinName {
		name = "stdin"
	}
	if o.line == 0 {
		return name
	}
	return fmt.Sprintf("%s, line %d", name, o.line)
}

// each passes on every document, in order. One that cannot be read is passed on with its Err set.
func (in input) each(sender *client.Sender, send func(profiles.Document, origin) error) error {
	if len(in.files) == 0 {
		in.files = []string{stdinName}
	}
	for _, name := range in.files {
		if err := in.eachOf(name, sender, send); err != nil {
			return err
		}
	}
	return nil
}

func (in input) eachOf(name string, sender *client.Sender, send func(profiles.Document, origin) error) error {
	source := in.stdin
	if name != stdinName {
		file, err := os.Open(name)
		if err != nil {
			return send(unreadable(err), origin{file: name})
		}
		defer file.Close()
		source = file
	}
	if in.lines || in.envelopes {
		return in.eachLine(name, source, sender, send)
	}
	// Text and bytes are the payload, and stay as they are. JSON only describes one.
	if t := sender.DestinationType(); t == schemas.MapType || t == schemas.StreamType {
		source = schemas.TextReader(source)
	}
	return send(sender.ReadDocument(source), origin{file: name})
}

func (in input) eachLine(name string, source io.Reader, sender *client.Sender, send func(profiles.Document, origin) error) error {
	limit := sender.MaxMessageSize()
	if in.envelopes {
		limit = limit*envelopeGrowth + envelopeHeadroom
	}
	reader := bufio.NewReaderSize(schemas.TextReader(source), lineBufferSize)
	for from := (origin{file: name, line: 1}); ; from.line++ {
		line, tooLong, err := readLine(reader, limit)
		document := profiles.Document{Body: line}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return send(unreadable(err), from)
		case tooLong:
			document.Err = profiles.TooLarge(sender.MaxMessageSize())
		case len(bytes.TrimSpace(line)) == 0:
			continue
		case in.envelopes:
			var failure *jms.Error
			document, failure = profiles.ParseEnvelope(line, sender.DestinationType())
			if document.Err = failure; in.fixedDestination {
				document.Destination = ""
			}
		}
		if err := send(document, from); err != nil {
			return err
		}
	}
}

// readLine returns a line without its LF or CRLF. It passes over one of more than limit bytes without holding it.
func readLine(reader *bufio.Reader, limit int) (line []byte, tooLong bool, err error) {
	const longestEnding = len("\r\n")
	for {
		part, err := reader.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(part) > limit+longestEnding; tooLong {
			line = nil
		} else {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && (!errors.Is(err, io.EOF) || (len(line) == 0 && !tooLong)):
			return nil, false, err
		}
		return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), tooLong, nil
	}
}

func unreadable(err error) profiles.Document {
	return profiles.Document{Err: jms.Because(jms.ErrInvalidDocument, "it cannot be read", err)}
}
