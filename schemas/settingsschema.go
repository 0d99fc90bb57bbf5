package schemas

import (
	"encoding/json"
	"strconv"
)

// SettingsSchema makes the schema of a JSON object that holds values for the fields.
// It checks each field alone; the rules between fields are Validate's.
func SettingsSchema(title string, fields []Field) *JSONSchema {
	schema := Object(nil)
	schema.Dialect, schema.Title = Draft07, title
	for _, field := range fields {
		schema.Properties = append(schema.Properties, Member{Name: field.ID, Schema: field.jsonSchema()})
		if field.Required {
			schema.Required = append(schema.Required, field.ID)
		}
	}
	return schema
}

func (f Field) jsonSchema() *JSONSchema {
	schema := &JSONSchema{Title: f.Label, Description: f.Help, WriteOnly: f.Secret, Default: json.RawMessage(f.Default)}
	switch f.Type {
	case Text, Choice:
		schema.Type = Types{"string"}
		if f.Default != "" {
			schema.Default = strconv.AppendQuote(nil, f.Default)
		}
	case Boolean:
		schema.Type = Types{"boolean"}
	case Integer:
		schema.Type = Types{"integer"}
	case Duration:
		schema.Type, schema.Description = Types{"integer"}, f.Help+" In milliseconds."
	case Properties:
		schema.Type = Types{"object", "array"}
	case Schema:
		schema.Type = Types{"object", "boolean"}
	}
	for _, option := range f.Options {
		schema.Enum = append(schema.Enum, option.Value)
	}
	if f.Range != nil {
		schema.Minimum, schema.Maximum = &f.Range.Min, &f.Range.Max
	}
	if f.Required {
		schema.MinLength = 1
	}
	return schema
}
