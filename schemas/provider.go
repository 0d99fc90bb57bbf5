package schemas

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
)

// Provider declares one kind of broker.
type Provider struct {
	// Name is also the value of server_type that picks this provider.
	Name  string
	Label string
	// Schemes are the URL schemes that are this provider's alone.
	Schemes []string
	// SharedSchemes, such as "tcp", are taken only together with server_type.
	SharedSchemes []string
	Capabilities  jms.Capabilities
	// RunAgainst says what the provider has been tested with, and NotRunAgainst what a user
	// might assume that it has. Both are phrases of plain text, for people.
	RunAgainst    string
	NotRunAgainst string
	// Advice is added to the refusal of a field that the capabilities rule out.
	Advice []Advice
	// NewSettings returns a blank form of the provider's own connection fields.
	NewSettings func() ProviderSettings
}

// Advice says what to do in place of a field that a provider does not support.
type Advice struct {
	Field string
	Text  string
}

// Advise adds to the refusal of a field what the provider has to say about it. A nil refusal stays nil.
func (p Provider) Advise(field string, refusal error) error {
	for _, advice := range p.Advice {
		if refusal != nil && advice.Field == field {
			return jms.Errorf(jms.Classify(refusal).Kind, "%v; %s", refusal, advice.Text)
		}
	}
	return refusal
}

// ProviderSettings holds the connection fields that one provider adds.
type ProviderSettings interface {
	Form
	// Dialer checks the URL and the settings without touching the broker.
	// common.Password is already read from its file or variable. No problem repeats a secret.
	Dialer(common Connection) (jms.Dialer, Problems)
}

// Narrowing is a ProviderSettings whose values can take capabilities away.
type Narrowing interface {
	Narrow(jms.Capabilities) jms.Capabilities
}

// Broker is a connection's settings, checked and ready to dial.
type Broker struct {
	Provider Provider
	// Dialer is nil when the settings had problems.
	Dialer   jms.Dialer
	Settings Connection
}

// Resolve picks the provider that the URL names and checks the connection's settings.
func Resolve(providers []Provider, values Values) (Broker, Problems) {
	var broker Broker
	provider, field, err := pick(providers, values)
	if err != nil {
		forms := []Form{&broker.Settings}
		for _, candidate := range providers {
			forms = append(forms, candidate.NewSettings())
		}
		problems := Decode(values, forms...)
		problems.Check(field, err)
		return broker, problems
	}
	broker.Provider = provider
	own := provider.NewSettings()
	problems := Decode(values, &broker.Settings, own)
	broker.Settings.URL = strings.TrimSpace(broker.Settings.URL)
	broker.Settings.password().Resolve(&problems)
	if narrowing, ok := own.(Narrowing); ok {
		broker.Provider.Capabilities = narrowing.Narrow(provider.Capabilities)
	}
	dialer, more := own.Dialer(broker.Settings)
	if len(more) == 0 {
		broker.Dialer = dialer
	}
	return broker, append(problems, more...)
}

// pick never repeats more of the URL than a known scheme, as the rest may hold a password.
func pick(providers []Provider, values Values) (provider Provider, field string, err error) {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(values.Get("url"))), ":")
	serverType := strings.ToLower(strings.TrimSpace(values.Get("server_type")))
	var schemes, sharing []string
	for _, candidate := range providers {
		schemes = append(schemes, candidate.Schemes...)
		owns, shares := slices.Contains(candidate.Schemes, scheme), slices.Contains(candidate.SharedSchemes, scheme)
		switch {
		case (owns || shares) && serverType == candidate.Name, owns && serverType == "":
			return candidate, "", nil
		case owns:
			return Provider{}, "server_type", fmt.Errorf("is %q, but a %s: URL leads to %s", serverType, scheme, candidate.Name)
		case shares:
			sharing = append(sharing, candidate.Name)
		}
	}
	if len(sharing) > 0 {
		return Provider{}, "server_type", fmt.Errorf("a %s:// URL does not say which broker it leads to; set server_type to %s",
			scheme, strings.Join(sharing, " or "))
	}
	return Provider{}, "url", errors.New("must start with one of " + strings.Join(schemes, ":, ") + ":")
}
