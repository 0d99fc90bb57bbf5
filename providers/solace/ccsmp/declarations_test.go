//go:build cgo && (linux || darwin)

package ccsmp

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// vendorTypes gives the vendor's name for each type of types.h.
var vendorTypes = map[string]string{
	"sol_handle": "solClient_opaqueMsg_pt", "sol_status": "solClient_returnCode_t", "sol_bool": "solClient_bool_t",
	"sol_outcome": "solClient_msgOutcome_t", "sol_subcode": "solClient_subCode_t", "sol_properties": "solClient_propertyArray_pt",
	"sol_callback_result": "solClient_rxMsgCallback_returnCode_t", "sol_error": "solClient_errorInfo_t",
	"sol_destination": "solClient_destination_t", "sol_spool_id": "solClient_replicationGroupMessageId_t", "sol_field": "solClient_field_t",
	"sol_session_event": "solClient_session_eventCallbackInfo_t", "sol_flow_event": "solClient_flow_eventCallbackInfo_t",
	"sol_callback": "solClient_session_createEventCallbackFuncInfo_t", "sol_session_callbacks": "solClient_session_createFuncInfo_t",
	"sol_flow_callbacks": "solClient_flow_createFuncInfo_t", "sol_dispatch": "solClient_session_rxMsgDispatchFuncInfo_t",
	"sol_context_callbacks": "solClient_context_createFuncInfo_t",
}

var (
	scalarType   = regexp.MustCompile(`(?m)^typedef [^{;]*?(\w+);`)
	structType   = regexp.MustCompile(`(?s)typedef struct \{(.*?)\} (sol_\w+);`)
	structMember = regexp.MustCompile(`(\w+)(?:\[\d+\])?;`)
	unionBody    = regexp.MustCompile(`(?s)union \{(.*)\} value;`)
	callback     = regexp.MustCompile(`(?m)^static (\w+ on_\w+\(.*?\)) \{`)
	goConstant   = regexp.MustCompile(`(?m)^\t\w+(?: +\w+)? += (\S+)(?: +// (.*))?$`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

// checker writes a C program that compiles, and prints nothing, only if our declarations agree with the vendor's.
func checker(t *testing.T, types, functions, constants string) string {
	t.Helper()
	var c strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&c, format+"\n", args...) }
	line("#include <stdio.h>\n#include <string.h>\n#include <solclient/solClient.h>\n#include <solclient/solClientMsg.h>\n%s", types)
	for _, match := range scalarType.FindAllStringSubmatch(types, -1) {
		line(`_Static_assert(__builtin_types_compatible_p(%s, %s), "%[1]s");`, match[1], vendorTypes[match[1]])
	}
	for _, match := range structType.FindAllStringSubmatch(types, -1) {
		ours, theirs := match[2], vendorTypes[match[2]]
		line(`_Static_assert(sizeof(%s) == sizeof(%s), "%[1]s");`, ours, theirs)
		for _, member := range membersOf(match[1]) {
			line(`_Static_assert(offsetof(%[1]s, %[3]s) == offsetof(%[2]s, %[3]s) && sizeof(((%[1]s *)0)->%[3]s) == sizeof(((%[2]s *)0)->%[3]s), "%[3]s");`, ours, theirs, member)
		}
	}
	// With the layouts equal, our names can stand for theirs, and C refuses to declare a function twice with different types.
	for ours, theirs := range vendorTypes {
		line("#define %s %s", ours, theirs)
	}
	line("%s", functions)
	for _, match := range callback.FindAllStringSubmatch(read(t, "glue.c"), -1) {
		line("%s;", match[1])
	}
	for ours, theirs := range map[string]string{
		"on_session_event": "session_event", "on_flow_event": "flow_event", "on_message": "flow_rxMsg", "on_stray_message": "session_rxMsg",
	} {
		line(`_Static_assert(__builtin_types_compatible_p(__typeof__(&%s), solClient_%sCallbackFunc_t), "%[1]s");`, ours, theirs)
	}
	line(`_Static_assert((int)sol_library_frees_message == SOLCLIENT_CALLBACK_OK && (int)sol_dispatch_by_callback == SOLCLIENT_DISPATCH_TYPE_CALLBACK, "enums");`)

	line("int main(void) {")
	for _, match := range goConstant.FindAllStringSubmatch(constants, -1) {
		require.NotEmpty(t, match[2], "%s does not name the vendor's constant", match[0])
		for name := range strings.FieldsSeq(match[2]) {
			if strings.HasPrefix(match[1], `"`) {
				line(`if (strcmp(%s, %s)) puts("%[2]s");`, match[1], name)
			} else {
				line(`if (%s != %s) puts("%[2]s");`, match[1], name)
			}
		}
	}
	line("}")
	return c.String()
}

func membersOf(body string) (members []string) {
	if union := unionBody.FindStringSubmatch(body); union != nil {
		for _, member := range membersOf(union[1]) {
			members = append(members, "value."+member)
		}
		body = strings.Replace(body, union[0], "", 1)
	}
	for _, match := range structMember.FindAllStringSubmatch(body, -1) {
		members = append(members, match[1])
	}
	return members
}

func goOutput(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.Command("go", args...).Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(output))
}

// disagreements returns what the compiler, or else the compiled checker, has to say.
func disagreements(t *testing.T, program string) string {
	t.Helper()
	headers := filepath.Join(goOutput(t, "list", "-m", "-f", "{{.Dir}}", "solace.dev/go/messaging"), "internal", "ccsmp", "lib", "include")
	executable := filepath.Join(t.TempDir(), "checker")
	// The macro is the one that the module itself compiles with.
	compiler := append(strings.Fields(goOutput(t, "env", "CC")), "-DSOLCLIENT_PSPLUS_GO", "-I", headers, "-o", executable, "-x", "c", "-")
	compile := exec.Command(compiler[0], compiler[1:]...)
	compile.Stdin = strings.NewReader(program)
	if output, err := compile.CombinedOutput(); err != nil {
		return string(output) + err.Error()
	}
	output, err := exec.Command(executable).Output()
	require.NoError(t, err)
	return string(output)
}

func TestDeclarationsAgreeWithTheVendorsHeaders(t *testing.T) {
	t.Parallel()
	assert.Empty(t, disagreements(t, checker(t, read(t, "types.h"), read(t, "functions.h"), read(t, "constants.go"))))
}

func TestTheCheckCatchesEachKindOfMistake(t *testing.T) {
	t.Parallel()
	for named, mistake := range map[string][2]string{
		"solClient_msg_setPriority":  {"setPriority(sol_handle, int32_t)", "setPriority(sol_handle, long long)"},
		"responseCode":               {"sol_subcode subCode; uint32_t responseCode;", "uint32_t responseCode; sol_subcode subCode;"},
		"SOLCLIENT_OUTCOME_REJECTED": {"Outcome = 3", "Outcome = 1"},
		"SOLCLIENT_FLOW_PROP_TOPIC":  {`"FLOW_TOPIC"`, `"FLOW_SUBJECT"`},
	} {
		spoil := func(name string) string { return strings.Replace(read(t, name), mistake[0], mistake[1], 1) }
		assert.Contains(t, disagreements(t, checker(t, spoil("types.h"), spoil("functions.h"), spoil("constants.go"))), named)
	}
}
