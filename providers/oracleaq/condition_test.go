package oracleaq

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/jms/selector"
)

// SQLite stands in for Oracle: it has SQL's three-valued logic, and is taught the few functions that a condition uses.
var teachSQLite = sync.OnceFunc(func() {
	toFloat := func(bits int) func(string) driver.Value {
		return func(text string) driver.Value { f, _ := strconv.ParseFloat(text, bits); return f }
	}
	for name, convert := range map[string]func(string) driver.Value{
		"to_binary_float": toFloat(32), "to_binary_double": toFloat(64), "to_number": toFloat(64),
		"to_char": func(text string) driver.Value { return text },
	} {
		sqlite.MustRegisterDeterministicScalarFunction(name, 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if args[0] == nil {
				return nil, nil
			}
			return convert(fmt.Sprint(args[0])), nil
		})
	}
})

func inSQLite(condition string) string {
	condition = regexp.MustCompile(`(-?[\d.]+E[+-]\d+)f`).ReplaceAllString(condition, "to_binary_float('$1')")
	condition = regexp.MustCompile(`(E[+-]\d+)d`).ReplaceAllString(condition, "$1")
	return strings.NewReplacer("table(tab.user_data.header.properties)", "properties", "user_data.header.", "", "least", "min", "greatest", "max").Replace(condition)
}

func TestAConditionPicksWhatItsSelectorDoes(t *testing.T) {
	teachSQLite()
	db, err := sql.Open("sqlite", ":memory:?_pragma=case_sensitive_like(1)")
	require.NoError(t, err)
	defer func() { assert.NoError(t, db.Close()) }()
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`create table properties (name, java_type, str_value, num_value numeric);
		create table tab (corrid, priority, type, groupid); insert into tab values ('c_1', 2, null, null)`)
	require.NoError(t, err)

	tests := []string{
		"v", "v = FALSE", "v <> TRUE", "v = 7", "v <> 7", "7 > v", "8 <= v", "v >= -(2 * 4)", "v = 0.1", "v = 0.1f", "v > 16777216", "v = 16777217",
		"v = 16777216f", "v BETWEEN 1 AND 7.5", "v NOT BETWEEN 1 AND 7", "v = '7'", "v <> '7'", "v = ''", "v <> ''", "v = 'é''%'", "v IN ('7', '')",
		"v NOT IN ('x')", "v LIKE '%'", "v LIKE ''", "v LIKE '_''#%' ESCAPE '#'", "v NOT LIKE '7%'", "v LIKE '%!'", "v IS NULL", "1 = 1 AND v = 7 OR v = ''",
		"JMSPriority > 6.5", "JMSPriority = 7", "JMSCorrelationID LIKE 'c_1'", "JMSCorrelationID <> ''", "JMSType = ''", "JMSType IS NULL", "JMSXGroupID = 1",
	}
	for _, v := range []jms.Value{
		{}, jms.Boolean(true), jms.Boolean(false), jms.Byte(1), jms.Int(7), jms.Int(16777217), jms.Long(-9), jms.Float(0.1), jms.Float(16777216), jms.Double(0.1),
		jms.Double(7), jms.String("7"), jms.String(""), jms.String("é'%"), jms.String("é'x!"),
	} {
		m := &jms.Message{Headers: jms.Headers{CorrelationID: "c_1", Priority: 7}, Properties: []jms.Entry{{Key: "v", Value: v}}}
		_, err = db.Exec("delete from properties")
		require.NoError(t, err)
		if stored := new(tape); stored.putEntry(m.Properties[0], propertyLimits) == nil {
			_, err = db.Exec("insert into properties values (?1, ?2, iif(?2 = 27, nullif(?3, ''), null), iif(?2 = 27, null, ?3))",
				stored.takeText(), stored.takeInt(), stored.takeText())
			require.NoError(t, err)
		}
		// With its negation, a test tells false from unknown.
		for _, test := range tests {
			for _, text := range []string{test, "NOT (" + test + ")"} {
				parsed, condition, err := planSelector(queueQ, text, true)
				require.NoError(t, err, text)
				var picked bool
				require.NoError(t, db.QueryRow("select count(*) from tab where "+inSQLite(condition)).Scan(&picked), condition)
				assert.Equal(t, parsed.Matches(m), picked, "%s of %+v: %s", text, v, condition)
			}
		}
	}
}

func TestAConditionHasNoUserTextButLettersAndDigits(t *testing.T) {
	_, condition, err := planSelector(queueQ, `JMSCorrelationID = 'a'') or --😀'`, false)
	require.NoError(t, err)
	assert.Contains(t, condition, `tab.corrid = to_char(unistr('a\0027\0029\0020or\0020\002D\002D\D83D\DE00'))`)
}

func TestWhatCannotBeTranslatedIsRefusedOnAQueue(t *testing.T) {
	for _, text := range []string{"a = b", "a + 1 > 2", "-a = 1", "(a = 1) = TRUE", "a < 1 / 0", "JMSTimestamp > 0", strings.Repeat("a = 1 OR ", 40) + "b"} {
		_, err := selector.Parse(text)
		require.NoError(t, err)
		assert.ErrorIs(t, new(dialer).CheckSelector(queueQ, text), jms.ErrUnsupported, text)
		assert.NoError(t, new(dialer).CheckSelector(jms.Destination{Kind: jms.Topic, Name: "t"}, text))
	}
	_, _, err := planSelector(queueQ, "a = 1", false)
	assert.ErrorContains(t, err, "not a JMS type")
}
