package schemas

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Value is one setting as a form, a flag or a file gives it.
type Value struct {
	ID   string
	Text string
}

// Values are the settings of one form. An empty text is the same as no value,
// and of two values with one id the later wins.
type Values []Value

// Settings is what a host passes for a connection or an operation: one of this
// package's structs, or Values when the host draws its forms from the descriptor.
type Settings interface {
	Values() Values
}

// Values makes Values a Settings.
func (v Values) Values() Values { return v }

// Get gives the text under id, or "".
func (v Values) Get(id string) string {
	for _, value := range slices.Backward(v) {
		if value.ID == id {
			return value.Text
		}
	}
	return ""
}

// UnmarshalJSON reads an object that fits one of the generated settings schemas.
func (v *Values) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(members)) {
		raw := members[id]
		text := ""
		if json.Unmarshal(raw, &text) != nil {
			text = string(bytes.TrimSpace(raw))
		}
		*v = append(*v, Value{ID: id, Text: text})
	}
	return nil
}

// Encode lists the members of a form that are not at their zero value.
func Encode(form Form) Values {
	var values Values
	for _, binding := range form.Bindings() {
		if text := binding.get(); text != "" {
			values = append(values, Value{ID: binding.Field.ID, Text: text})
		}
	}
	return values
}

// Decode fills the forms from values and defaults, and returns every problem
// that the declarations alone show. A member whose value is bad keeps its default.
// A hidden field must be at its default: a value that would be ignored is a mistake.
func Decode(values Values, forms ...Form) Problems {
	var problems Problems
	var known []string
	var decoded, changed Values
	var bindings []Binding
	for _, form := range forms {
		bindings = append(bindings, form.Bindings()...)
	}
	for _, binding := range bindings {
		id := binding.Field.ID
		known = append(known, id)
		if binding.Field.Default != "" {
			problems.Check(id, binding.set(binding.Field.Default))
		}
		byDefault := binding.get()
		problems.Check(id, binding.decode(values.Get(id)))
		text := binding.get()
		if text == "" && binding.Field.Type == Boolean {
			text = "false" // A zero value has no text, and a condition may name this one.
		}
		decoded = append(decoded, Value{ID: id, Text: text})
		if binding.get() != byDefault {
			changed = append(changed, Value{ID: id, Text: binding.get()})
		}
	}
	for _, binding := range bindings {
		shown := binding.Field.VisibleWhen
		if shown != nil && changed.Get(binding.Field.ID) != "" && !problems.Has(shown.Field) &&
			!slices.Contains(shown.OneOf, decoded.Get(shown.Field)) {
			problems.Addf(binding.Field.ID, "applies only when %s", shown)
		}
	}
	for _, value := range values {
		if value.Text != "" && !slices.Contains(known, value.ID) {
			problems.Addf(value.ID, "is not a setting here; the settings are %s", strings.Join(known, ", "))
		}
	}
	return problems
}

func (b Binding) decode(text string) error {
	switch {
	case b.Field.Required && strings.TrimSpace(text) == "":
		return errRequired
	case text == "":
		return nil
	}
	return b.set(text)
}
