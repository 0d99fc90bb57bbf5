package convert

import (
	protocol "github.com/jms-connector/jms-connector/plugin/protocol/v1"
	"github.com/jms-connector/jms-connector/schemas"
)

// SettingsToProto takes nil for no settings.
func SettingsToProto(settings schemas.Settings) []*protocol.Setting {
	if settings == nil {
		return nil
	}
	var out []*protocol.Setting
	for _, value := range settings.Values() {
		out = append(out, &protocol.Setting{Id: Text(value.ID), Value: []byte(value.Text)})
	}
	return out
}

// SettingsFromProto undoes SettingsToProto.
func SettingsFromProto(settings []*protocol.Setting) schemas.Values {
	return Each(settings, func(s *protocol.Setting) schemas.Value {
		return schemas.Value{ID: s.GetId(), Text: string(s.GetValue())}
	})
}

// Each converts every element of a slice; an empty one gives nil.
func Each[From, To any](in []From, convert func(From) To) []To {
	if len(in) == 0 {
		return nil
	}
	out := make([]To, len(in))
	for i := range in {
		out[i] = convert(in[i])
	}
	return out
}
