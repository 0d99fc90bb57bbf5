package schemas

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
)

var errRequired = errors.New("is required")

// Problem is one fault in the settings.
type Problem struct {
	Field string `json:"field"`
	// Kind is jms.ErrUnsupported for what the provider cannot do, else jms.ErrInvalidConfig.
	Kind    jms.Kind `json:"kind"`
	Message string   `json:"message"`
}

// Problems is the error of a failed validation: every fault at once, so that a
// form can mark each bad field. It matches the kind of each with errors.Is.
type Problems []Problem

// Addf records that a field's value is invalid.
func (p *Problems) Addf(field, format string, args ...any) {
	p.Check(field, fmt.Errorf(format, args...))
}

// Check records err, unless it is nil, against a field. A field's first problem
// is its only one, as later ones tend to follow from it.
func (p *Problems) Check(field string, err error) {
	if err == nil || p.Has(field) {
		return
	}
	kind := jms.ErrInvalidConfig
	if errors.Is(err, jms.ErrUnsupported) {
		kind = jms.ErrUnsupported
	}
	*p = append(*p, Problem{Field: field, Kind: kind, Message: err.Error()})
}

// Has reports whether a field has a problem.
func (p Problems) Has(field string) bool {
	return slices.ContainsFunc(p, func(problem Problem) bool { return problem.Field == field })
}

// Err gives p as an error, or nil when there is no problem.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.Field + ": " + problem.Message
	}
	return strings.Join(lines, "; ")
}

// Unwrap gives the kinds to errors.Is.
func (p Problems) Unwrap() []error {
	kinds := make([]error, len(p))
	for i, problem := range p {
		kinds[i] = problem.Kind
	}
	return kinds
}
