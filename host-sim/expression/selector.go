package expression

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/jms-connector/jms-connector/jms/selector"
)

// Selector fills in a message selector. Between quotes a value is part of that string. Elsewhere
// a number or a boolean is itself, and any other value a string.
func (t *Template) Selector(scope Scope) (string, error) {
	return t.fill(scope, func(f filling) (string, error) {
		quoted, inString := selector.Quote(f.text), strings.Count(f.before, "'")%2 == 1
		if isLikePattern(f.before, inString) && strings.ContainsAny(f.text, "%_") {
			return "", errors.New("the value has a % or _, which LIKE would take for a wildcard")
		}
		if inString {
			return quoted[1 : len(quoted)-1], nil
		}
		if t.whole() != nil {
			return "", errors.New("a value is a literal, and cannot be the whole selector; write it as in region = ${region}")
		}
		switch f.value.(type) {
		case bool, int, float64, json.Number:
			return f.text, nil
		}
		return quoted, nil
	})
}

func isLikePattern(before string, inString bool) bool {
	// Every second piece is outside the quotes. An empty one is the middle of a doubled quote.
	pieces := strings.Split(before, "'")
	last := len(pieces) - 1
	if inString {
		for last--; last >= 2 && pieces[last] == ""; {
			last -= 2
		}
	}
	return strings.HasSuffix(strings.ToUpper(strings.TrimSpace(pieces[last])), "LIKE")
}
