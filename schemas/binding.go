package schemas

import (
	"cmp"
	"errors"
	"strconv"
	"time"
	"unicode/utf8"
)

// Binding ties a Field to the member of a settings struct that holds its value.
type Binding struct {
	Field Field
	set   func(text string) error
	// get gives "" for a member left at its zero value.
	get func() string
}

func bind[T comparable](member *T, field Field, kind FieldType, parse func(string) (T, error), format func(T) string) Binding {
	field.Type = kind
	return Binding{
		Field: field,
		set: func(text string) error {
			value, err := parse(text)
			if err == nil {
				*member = value
			}
			return err
		},
		get: func() string {
			var zero T
			if *member == zero {
				return ""
			}
			return format(*member)
		},
	}
}

// BindText declares a field held as the user typed it: Text, unless the field names another type.
func BindText(member *string, field Field) Binding {
	if field.Type == "" {
		field.Type = Text
	}
	parse := func(text string) (string, error) {
		if !utf8.ValidString(text) {
			return "", errors.New("is not valid UTF-8")
		}
		return text, nil
	}
	return bind(member, field, field.Type, parse, func(text string) string { return text })
}

// BindBoolean declares a checkbox, which is off unless the field has a default.
func BindBoolean(member *bool, field Field) Binding {
	field.Default = cmp.Or(field.Default, "false")
	return bind(member, field, Boolean, parseBoolean, strconv.FormatBool)
}

// BindOptionalBoolean is BindBoolean for a field that a Go host must be able to turn off though it is on by default.
func BindOptionalBoolean(member **bool, field Field) Binding {
	return bindOptional(member, field, Boolean, parseBoolean, strconv.FormatBool)
}

func bindOptional[T any](member **T, field Field, kind FieldType, parse func(string) (T, error), format func(T) string) Binding {
	parsePointer := func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
	return bind(member, field, kind, parsePointer, func(value *T) string { return format(*value) })
}

// BindInteger declares a whole number within the field's range.
func BindInteger(member *int, field Field) Binding {
	return bind(member, field, Integer, field.Range.parseInteger, strconv.Itoa)
}

// BindOptionalInteger is BindInteger for a field whose default is not 0 though 0 is allowed.
func BindOptionalInteger(member **int, field Field) Binding {
	return bindOptional(member, field, Integer, field.Range.parseInteger, strconv.Itoa)
}

// BindDuration declares a time within the field's range.
func BindDuration(member *time.Duration, field Field) Binding {
	return bind(member, field, Duration, field.Range.parseDuration, time.Duration.String)
}

// BindOptionalDuration is BindDuration for a field whose default is not 0 though 0 is allowed.
func BindOptionalDuration(member **time.Duration, field Field) Binding {
	return bindOptional(member, field, Duration, field.Range.parseDuration, time.Duration.String)
}

// BindChoice declares one of the field's options.
func BindChoice[T ~string](member *T, field Field) Binding {
	parse := func(text string) (T, error) {
		values := make([]T, len(field.Options))
		for i, option := range field.Options {
			values[i] = T(option.Value)
		}
		return Choose(text, values...)
	}
	return bind(member, field, Choice, parse, func(value T) string { return string(value) })
}
