//go:build cgo && (linux || darwin)

package solace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jms-connector/jms-connector/providers/solace/ccsmp"
)

// keepParts saves a body as it is: its mark, the XML part's length in four bytes, the XML part, and the attachment.
func keepParts(native ccsmp.Message) []byte {
	xml, attachment := native.Parts()
	return slices.Concat(binary.BigEndian.AppendUint32([]byte{byte(markOf(native.Frame()))}, uint32(len(xml))), xml, attachment)
}

// restoreParts undoes keepParts. The library marks an attachment as text, a map or a stream only when it builds it itself.
func restoreParts(native ccsmp.Message, kept span) error {
	mark := bodyMark(kept.number(1))
	xml := kept.take(kept.number(4))
	if kept == nil {
		return errors.New("its unreadable content did not come from Solace")
	}
	var err error
	switch content, whole := contentOf(kept, mark); {
	case whole && mark == textMark && bytes.IndexByte(content, 0) == len(content)-1:
		err = native.SetText(textOf(content))
	case whole && (mark == mapMark || mark == streamMark):
		err = restoreContainer(native, mark, content)
	default:
		err = native.SetParts(nil, kept)
	}
	return errors.Join(err, native.SetParts(xml, nil))
}

func restoreContainer(native ccsmp.Message, mark bodyMark, content span) error {
	kind := ccsmp.StreamField
	if mark == mapMark {
		kind = ccsmp.MapField
	}
	body, err := native.NewBody(kind, len(content))
	for err == nil && len(content) > 0 {
		var key span
		if mark == mapMark {
			_, key = content.value()
		}
		field := content
		content.value()
		err = body.AddEncoded(string(textOf(key)), field[:len(field)-len(content)])
	}
	if err != nil {
		return err
	}
	return body.Close()
}
