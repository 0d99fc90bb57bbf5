package e2e

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/profiles"
	"github.com/jms-connector/jms-connector/schemas"
)

func TestTheDemoShowsARedeliveryAndLeavesTheUsersBrokerAlone(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	out := hostSim("demo").withEnv("XDG_STATE_HOME="+scratch).run(t, 0)
	assert.Regexp(t, `(?s)host-sim browse.*host-sim send.*host-sim get.*host-sim listen.*"redelivered":true`, out.stdout)
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestHelpHasExamplesAndAFlagForEachDescribedField(t *testing.T) {
	t.Parallel()
	descriptor := decode[schemas.Descriptor](t, hostSim("describe").run(t, 0).stdout)
	assert.Subset(t, each(descriptor.Providers, func(p schemas.ProviderDescriptor) string { return p.Name }), []string{"embedded", "activemq", "solace"})
	require.Len(t, descriptor.Operations, 7)

	overview := hostSim("--help").run(t, 0).stdout
	for _, name := range []string{"demo", "describe", "test-connection", "browse", "send", "get", "listen"} {
		assert.Contains(t, overview, "\n  "+name+" ")
	}
	for _, operation := range descriptor.Operations {
		help := hostSim(string(operation.ID), "--help").run(t, 0).stdout
		assert.Contains(t, help, "Examples:")
		for _, field := range slices.Concat(operation.Fields, descriptor.ConnectionFields()) {
			if field.ID != "action" { // It is xa's argument.
				assert.Contains(t, help, "  --"+strings.ReplaceAll(field.ID, "_", "-")+" ")
			}
		}
	}
}

func browse(t *testing.T, q queue, flags ...string) profiles.Catalog {
	t.Helper()
	return decode[profiles.Catalog](t, q.onBroker("browse").with(flags...).run(t, 0).stdout)
}

func definitionOf(t *testing.T, catalog profiles.Catalog, operation schemas.Operation, destinationType string) profiles.Definition {
	t.Helper()
	at := slices.IndexFunc(catalog.Definitions, func(d profiles.Definition) bool {
		return d.Operation == operation && string(d.DestinationType) == destinationType
	})
	require.NotEqual(t, -1, at, "browse has no definition of %s for %q", operation, destinationType)
	return catalog.Definitions[at]
}

// Every type that the Java application sends is received, sent again and judged.
func TestWhatTheCommandsPrintFitsTheBrowsedProfiles(t *testing.T) {
	t.Parallel()
	for _, typed := range []bool{false, true} {
		form := "--typed-values=" + strconv.FormatBool(typed)
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			q, peer := queueWithPeer(t)
			catalog, messages := browse(t, q, form), javaMessages()
			assert.Equal(t, []profiles.ObjectType{{ID: profiles.DynamicDestination, Label: "Dynamic Destination"}}, catalog.ObjectTypes)

			sendFromJava(t, peer, q, slices.Concat(messages, messages))
			got := q.getExactly(len(messages), form).run(t, 0)
			requireBodiesFit(t, catalog, schemas.GetOperation, got)
			requireBodiesFit(t, catalog, schemas.ListenOperation, q.listenFor(len(messages), form).run(t, 0))
			if !typed {
				return // The flat form of nested values cannot be sent.
			}
			results := splitLines(q.send("--jsonl").reading(got.stdout).run(t, 0).stdout)
			require.Len(t, results, len(messages))
			for i, r := range got.records() {
				definition := definitionOf(t, catalog, schemas.SendOperation, r.DestinationType)
				compileProfile(t, definition.Input).require(t, string(r.Body))
				compileProfile(t, definition.Output).require(t, results[i])
			}
		})
	}
}

func requireBodiesFit(t *testing.T, catalog profiles.Catalog, operation schemas.Operation, out output) {
	t.Helper()
	asItIs := compileProfile(t, definitionOf(t, catalog, operation, "").Output)
	for _, r := range out.records() {
		asItIs.require(t, string(r.Body))
		compileProfile(t, definitionOf(t, catalog, operation, r.DestinationType).Output).require(t, string(r.Body))
	}
}

func TestAPayloadSchemaIsTheProfileAndGuardsTheDocuments(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"object","required":["qty"]}`
	q, flags := embeddedQueue(t), []string{"--destination-type", "map", "--payload-schema", fileWith(t, byteOrderMark+schema+"\r\n")}
	catalog := browse(t, q, append(flags, "--operation", "SEND")...)
	require.Len(t, catalog.Definitions, 1)
	assert.JSONEq(t, schema, string(catalog.Definitions[0].Input.Schema))

	out := q.send("--lines").with(flags...).reading(joinLines(`{"qty":3}`, `{"item":"tea"}`)).run(t, 1)
	assert.Equal(t, []jms.Kind{ok, jms.ErrInvalidDocument}, out.kinds())
	assert.Equal(t, []string{`{"qty":3}`}, q.drainBodies())
}
