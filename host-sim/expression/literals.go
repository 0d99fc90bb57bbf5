package expression

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/jms-connector/jms-connector/jms/selector"
)

// These fill in templates whose text is in another language, so that no value can be read as part of that language.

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

// URL fills in a URL, escaping each value. Only a fixed name, which no message can set, may
// give the start of the URL, or a part of its host.
func (t *Template) URL(scope Scope, isFixed func(name string) bool) (string, error) {
	return t.fill(scope, func(f filling) (string, error) {
		inHost := isInHost(f.before)
		switch {
		case inHost && !all(f.hole.names, isFixed):
			return "", errMessageHost
		case f.before == "":
			if strings.HasPrefix(f.after, "/") {
				return strings.TrimSuffix(f.text, "/"), nil
			}
			return f.text, nil
		case inHost && strings.ContainsAny(f.text, `/\?#@`):
			return "", errors.New("the value is more than a host or a port")
		case inHost:
			return f.text, nil
		case strings.ContainsAny(f.before, "?#"):
			return strings.ReplaceAll(url.QueryEscape(f.text), "+", "%20"), nil
		case strings.Trim(f.text, ".") == "" && len(f.text) <= 2 && strings.HasSuffix(strings.TrimRight(f.before, "."), "/"):
			return "", fmt.Errorf("%q would lead to another path", f.text)
		}
		return url.PathEscape(f.text), nil
	})
}

// FileName fills in a path. Only the template and fixed names may have folders in them.
func (t *Template) FileName(scope Scope, isFixed func(name string) bool) (string, error) {
	return t.fill(scope, func(f filling) (string, error) {
		if !all(f.hole.names, isFixed) && (strings.ContainsAny(f.text, "/\\\x00") || f.text == "..") {
			return "", fmt.Errorf("%q is a path, and not part of a file's name", f.text)
		}
		return f.text, nil
	})
}

func all(names []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !holds(name) })
}

const valueVariable = "HOST_SIM_VALUE_"

// Script gives a POSIX shell script that reads each value from one of Variables, so that the shell never parses a value.
func (t *Template) Script() (string, error) {
	script := t.texts[0]
	for i := range t.holes {
		quote, err := openQuote(script)
		if err != nil {
			return "", err
		}
		reference := fmt.Sprintf("${%s%d}", valueVariable, i+1)
		switch quote {
		case '\'':
			reference = `'"` + reference + `"'`
		case '"':
		default:
			reference = `"` + reference + `"`
		}
		script += reference + t.texts[i+1]
	}
	return script, nil
}

// openQuote gives the quote that is open at the end of a script, or else something that is no quote.
// It refuses a place where quotes would not keep a value whole, or where it cannot tell which are open.
func openQuote(script string) (byte, error) {
	const arithmetic = 'a'
	open, unsure := []byte{'('}, strings.Contains(script, "<<")
	for i := 0; i < len(script); i++ {
		c, inside := script[i], open[len(open)-1]
		inCode := inside == '(' || inside == arithmetic
		startsWord := inCode && (i == 0 || strings.ContainsRune(" \t\n;&|(", rune(script[i-1])))
		switch {
		case !inCode && c == inside, inCode && c == ')' && len(open) > 1:
			open = open[:len(open)-1]
		case inside == '\'':
		case c == '\\':
			if i++; i == len(script) {
				return 0, errors.New(`a ${value} cannot follow a \; write \\ for the sign itself, or $${ for the shell's own ${`)
			}
		case inside == '`':
		case startsWord && c == '#':
			i += strings.IndexByte(script[i:]+"\n", '\n')
		case startsWord && len(open) > 1 && strings.HasPrefix(script[i:], "case "): // Its patterns end in a ) that closes nothing.
			unsure = true
		case c == '(' && (inCode || script[i-1] == '$') && strings.HasPrefix(script[i:], "(("):
			open = append(open, arithmetic)
		case c == '`', inCode && (c == '\'' || c == '"' || c == '('), c == '(' && script[i-1] == '$':
			open = append(open, c)
		}
	}
	if unsure || slices.Contains(open, arithmetic) || slices.Contains(open, '`') {
		return 0, errors.New("a ${value} cannot stand in (( )) or between backquotes, nor after a << or a case within ( ); put it in a shell variable first")
	}
	return open[len(open)-1], nil
}

// Variables gives the environment that Script needs, as NAME=VALUE.
func (t *Template) Variables(scope Scope) (variables []string, err error) {
	_, err = t.fill(scope, func(f filling) (string, error) {
		variables = append(variables, fmt.Sprintf("%s%d=%s", valueVariable, len(variables)+1, f.text))
		return "", nil
	})
	return variables, err
}

// HasValues reports whether the template has any expression.
func (t *Template) HasValues() bool { return len(t.holes) > 0 }

// CheckURL finds the faults of a URL that no message is needed to see. scope has the fixed names.
func (t *Template) CheckURL(scope Scope, isFixed func(name string) bool) error {
	start := &Template{texts: t.texts[:1]}
	for i := 0; i < len(t.holes) && all(t.holes[i].names, isFixed); i++ {
		start.texts, start.holes = t.texts[:i+2], t.holes[:i+1]
	}
	address, err := start.URL(scope, isFixed)
	if err != nil {
		return err
	}
	if len(start.holes) < len(t.holes) && isInHost(address) {
		return errMessageHost
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("must be an http:// or https:// URL")
	}
	if parsed.User != nil {
		return errors.New("a login does not belong in a URL; send it in an Authorization header, from a secret")
	}
	return nil
}

var errMessageHost = errors.New("a message cannot choose the host; put a / before its value")

func isInHost(start string) bool {
	_, rest, _ := strings.Cut(start, "://")
	return !strings.ContainsAny(rest, "/?#")
}
