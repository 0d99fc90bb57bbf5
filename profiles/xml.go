package profiles

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
)

var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([^%\s]\S*)\s`)

// checkXML refuses text that is not one well-formed XML document. It expands and fetches nothing.
func checkXML(text []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte(byteOrderMark))))
	// A TextMessage holds characters, so the encoding that its XML declares has no say.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err := walkXML(decoder); err != nil {
		line, _ := decoder.InputPos()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			err = errors.New(syntax.Msg)
		}
		return invalid("the XML is not well-formed, at line %d: %v", line, err)
	}
	return nil
}

// walkXML adds the rules that encoding/xml, a reader of fragments, leaves out.
func walkXML(decoder *xml.Decoder) error {
	depth, roots := 0, 0
	for first := true; ; first = false {
		token, err := decoder.Token()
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
			}
			if roots > 1 {
				return errors.New("it has a second root element")
			}
			if err := checkAttributes(token.Attr); err != nil {
				return err
			}
		case xml.EndElement:
			depth--
		case xml.CharData:
			if depth == 0 && len(bytes.Trim(token, " \t\r\n")) > 0 {
				return errors.New("it has text outside the root element")
			}
		case xml.ProcInst:
			if token.Target == "xml" && !first {
				return errors.New("the <?xml?> declaration must come first, with nothing before it")
			}
		case xml.Directive:
			if roots > 0 {
				return errors.New("it has a <! declaration after the root element has begun")
			}
			decoder.Entity = declaredEntities(token)
		}
	}
}

func declaredEntities(doctype xml.Directive) map[string]string {
	entities := map[string]string{}
	for _, match := range entityDeclaration.FindAllSubmatch(doctype, -1) {
		entities[string(match[1])] = ""
	}
	return entities
}

func checkAttributes(attributes []xml.Attr) error {
	if len(attributes) < 2 {
		return nil
	}
	seen := make(map[xml.Name]bool, len(attributes))
	for _, attribute := range attributes {
		if seen[attribute.Name] {
			return fmt.Errorf("the attribute %s appears twice", attribute.Name.Local)
		}
		seen[attribute.Name] = true
	}
	return nil
}
