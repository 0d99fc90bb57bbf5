//go:build cgo && (linux || darwin)

package solace_test

import (
	"testing"

	"github.com/jms-connector/jms-connector/jms"
)

func TestTextInXMLAndTheSenderIDComeBack(t *testing.T) {
	f := start(t)
	c := f.dial(set("text_in_xml", "true"))
	for _, body := range []string{"grüße", ""} {
		sent := message(jms.TextMessage, queue, body)
		sent.SenderID = "billing"
		c.send(sent)
		got := c.next()
		f.Equal(jms.TextMessage, got.Class)
		f.Equal(body, string(got.Body))
		f.Equal("billing", got.SenderID)
	}
}

func TestBytesStayBytesEvenInTheFormOfStructuredData(t *testing.T) {
	f := start(t)
	c := f.dial()
	for _, body := range []string{"\x1c\x05hi\x00", "\x28\x02", "\x2c\x02", "\x1c\x05hi!", "\x1c\x06hi\x00", "\x28\x03", "\x2f\x00", "\x18\x03a"} {
		c.send(message(jms.BytesMessage, queue, body))
		got := c.next()
		f.Equal(jms.BytesMessage, got.Class)
		f.Equal(body, string(got.Body))
	}
}

func TestAMessageWithBothPartsIsUnreadableAndSentOnWhole(t *testing.T) {
	f := start(t)
	// Only this way can a sender here set both: the mark, the XML part's length, the XML part, and the attachment.
	c, m, parts := f.dial(), message(jms.BytesMessage, queue, ""), []byte("\x80\x00\x00\x00\x04<a/>attachment")
	m.Unreadable, m.Properties = &jms.Unreadable{Native: parts}, []jms.Entry{{Key: "kept", Value: jms.Int(1)}}
	for range 2 {
		c.send(m)
		m = c.next()
		f.NotNil(m.Unreadable)
		f.ErrorContains(m.Unreadable.Reason, "both an XML part and an attachment")
		f.Equal(parts, m.Unreadable.Native)
		f.Len(m.Properties, 1)
	}
}
