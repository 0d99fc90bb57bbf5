package amqp

import goamqp "github.com/Azure/go-amqp"

// verbatim makes a message that the library sends as exactly these bytes. The library lets a body marshal itself,
// but into a buffer of an internal type, which only inference from one of its own Marshal methods can name.
func verbatim(encoded []byte) *goamqp.Message {
	return &goamqp.Message{Value: marshalledLike(goamqp.Null{}.Marshal, encoded)}
}

type libraryBuffer interface {
	Reset()
	Append([]byte)
}

type marshalled[Buffer libraryBuffer] []byte

func marshalledLike[Buffer libraryBuffer](_ func(Buffer) error, encoded []byte) marshalled[Buffer] {
	return encoded
}

// Marshal first drops the section's descriptor, which is all that the library has written.
func (m marshalled[Buffer]) Marshal(buffer Buffer) error {
	buffer.Reset()
	buffer.Append(m)
	return nil
}
