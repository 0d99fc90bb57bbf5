package operations

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

// Browse generates profiles. It checks the connection's settings, but connects only to list destinations.
func (c *Connector) Browse(ctx context.Context, request Request) (profiles.Catalog, error) {
	var settings schemas.Browse
	t, problems := c.resolve(request, &settings)
	t.checkDestinationType(settings.DestinationType, &problems)
	t.require("list_destinations", settings.ListDestinations, t.Provider.Capabilities.Listing, &problems)
	t.require("destination_filter", settings.DestinationFilter != "", t.Provider.Capabilities.Listing, &problems)
	filter, err := compileFilter(settings.DestinationFilter)
	problems.Check("destination_filter", err)
	catalog := profiles.Browse(settings, &problems)
	if problems != nil || !settings.ListDestinations && settings.DestinationFilter == "" {
		return catalog, problems.Err()
	}
	var destinations []jms.Destination
	err = withAbility(ctx, t.own(t.Settings.ClientID), func(lister jms.Lister) (err error) {
		destinations, err = lister.Destinations(ctx)
		return err
	})
	slices.SortFunc(destinations, func(a, b jms.Destination) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	for _, d := range destinations {
		if filter.MatchString(d.Name) && t.checkDestination(d, false) == nil {
			catalog.ObjectTypes = append(catalog.ObjectTypes, profiles.ObjectType{ID: d.String(), Label: d.String()})
		}
	}
	return catalog, err
}

func compileFilter(text string) (*regexp.Regexp, error) {
	if len(text) > jms.MaxDestinationLength {
		return nil, jms.Errorf(jms.ErrInvalidConfig, "has over %d bytes", jms.MaxDestinationLength)
	}
	pattern := regexp.QuoteMeta(strings.TrimSpace(text))
	if strings.ContainsAny(text, "*?") {
		pattern = "^" + strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(pattern) + "$"
	}
	return regexp.Compile("(?i)" + pattern)
}
