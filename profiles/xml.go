package profiles

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
)

var (
	entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([^%\s]\S*)\s`)
	entityReference   = regexp.MustCompile(`&([^#;&\s]+);`)
	externalDTD       = regexp.MustCompile(`^DOCTYPE\s+\S+\s+(SYSTEM|PUBLIC)\s`)
	version11         = regexp.MustCompile(`^<\?xml\s+version\s*=\s*["']1\.1`)
)

// checkXML refuses text that is not one well-formed XML document. It expands and fetches nothing.
func checkXML(text []byte) error {
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	if declaration := version11.Find(text); declaration != nil {
		// encoding/xml refuses the number, though XML 1.0 asks that any 1.x be read as 1.0.
		text = bytes.Clone(text)
		text[len(declaration)-1] = '0'
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// A TextMessage holds characters, so the encoding that its XML declares has no say.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err := walkXML(decoder, text); errors.Is(err, errTooDeep) {
		return err
	} else if err != nil {
		line, _ := decoder.InputPos()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg)
		}
		return invalid("the XML is not well-formed, at line %d: %v", line, err)
	}
	return nil
}

// walkXML adds the rules that encoding/xml, a reader of fragments, leaves out.
func walkXML(decoder *xml.Decoder, text []byte) error {
	depth, roots := 0, 0
	for first := true; ; first = false {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		source := text[start:decoder.InputOffset()]
		switch {
		case errors.Is(err, io.EOF) && roots == 0:
			return errors.New("it has no root element")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth == 1 {
				roots++
			} else if depth > MaxNesting {
				return errTooDeep
			}
			if roots > 1 {
				return errors.New("it has a second root element")
			}
			if err := checkAttributes(token.Attr, source); err != nil {
				return err
			}
		case xml.EndElement:
			depth--
		case xml.CharData:
			if depth == 0 && len(bytes.Trim(source, " \t\r\n")) > 0 {
				return errors.New("it has text outside the root element")
			}
		case xml.ProcInst:
			if token.Target == "xml" && !first {
				return errors.New("the <?xml?> declaration must come first, with nothing before it")
			}
		case xml.Directive:
			if roots > 0 || !bytes.HasPrefix(token, []byte("DOCTYPE")) {
				return errors.New("it has a <! declaration that is not a DOCTYPE before the root element")
			}
			decoder.Entity = knownEntities(token, text)
		}
	}
}

// knownEntities takes every entity to be declared where the DTD lies elsewhere, unread.
func knownEntities(doctype xml.Directive, text []byte) map[string]string {
	entities, matches := map[string]string{}, entityDeclaration.FindAllSubmatch(doctype, -1)
	if externalDTD.Match(doctype) {
		matches = entityReference.FindAllSubmatch(text, -1)
	}
	for _, match := range matches {
		entities[string(match[1])] = ""
	}
	return entities
}

func checkAttributes(attributes []xml.Attr, tag []byte) error {
	if len(attributes) < 2 {
		return nil
	}
	seen := make(map[xml.Name]bool, len(attributes))
	for _, attribute := range attributes {
		if seen[attribute.Name] {
			return fmt.Errorf("the attribute %s appears twice", attribute.Name.Local)
		}
		seen[attribute.Name] = true
		opening := bytes.IndexAny(tag, `"'`)
		_, tag, _ = bytes.Cut(tag[opening+1:], tag[opening:opening+1])
		if bytes.IndexAny(tag, " \t\r\n/>") != 0 {
			return fmt.Errorf("no space follows the attribute %s", attribute.Name.Local)
		}
	}
	return nil
}
