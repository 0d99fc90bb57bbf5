package oracleaq

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/jms/selector"
)

const maxConditionLength = 4000

// planSelector gives the dequeue condition of a queue. A topic has none, as what its subscriber passed over would stay for ever.
func planSelector(source jms.Destination, text string, hasHeader bool) (*selector.Selector, string, error) {
	parsed, err := selector.Parse(text)
	if err != nil {
		return nil, "", jms.Errorf(jms.ErrInvalidConfig, "%v", err)
	}
	if parsed == nil || source.IsTopic() {
		return parsed, "", nil
	}
	condition, err := parsed.SQL(dialect{hasHeader})
	if err == nil && len(condition) > maxConditionLength {
		err = fmt.Errorf("it would have %d characters, and the most is %d", len(condition), maxConditionLength)
	}
	if err != nil {
		return nil, "", unsupported("the selector cannot become an Oracle AQ dequeue condition: %v", err)
	}
	return parsed, condition, nil
}

// dialect writes a dequeue condition. That takes no binds, so names and strings are written in escapes.
type dialect struct{ hasHeader bool }

// column gives the SQL and the type of an identifier that is a column of the queue table, and no SQL for one that is among the properties.
func (d dialect) column(identifier string) (sql string, isText bool, err error) {
	switch identifier {
	case "JMSCorrelationID":
		return "tab.corrid", true, nil
	case "JMSMessageID":
		return "('ID:' || rawtohex(tab.msgid))", true, nil
	case "JMSPriority":
		return fmt.Sprintf("least(greatest(%d - tab.priority, 0), %d)", prioritySum, jms.MaxPriority), false, nil
	case "JMSType":
		sql, isText = "tab.user_data.header.type", true
	}
	for _, h := range headerProperties {
		if h.name == identifier {
			sql, isText = "tab.user_data.header."+h.attribute, h.kind == jms.TypeString
		}
	}
	switch {
	case sql == "" && selector.IsHeader(identifier), identifier == modeProperty, identifier == timestampProperty:
		err = errors.New("it cannot test " + identifier)
	case !d.hasHeader:
		err = errors.New("it cannot test " + identifier + " where the payload is not a JMS type")
	}
	return sql, isText, err
}

// operand is a value that may be of any type. Each of its guards is a test that it is of one.
type operand struct{ text, number, isText, isBoolean, isInteger, isFloat, isDouble string }

// test is NULL of an absent value. Of any other it is true where holds is, and else false, or NULL where a string is needed and missing.
func (d dialect) test(identifier string, needsText bool, holds func(operand) string) (string, error) {
	const yes, no = "1 = 1", "1 = 0"
	column, isText, err := d.column(identifier)
	v := operand{"p.str_value", "p.num_value", "p.java_type = 27", "p.java_type = 20", "p.java_type between 21 and 24", "p.java_type = 25", "p.java_type = 26"}
	present := "p.name = " + textSQL(identifier) + " and (p.java_type = 27 or p.num_value is not null)"
	if column != "" {
		v, present = operand{"to_char(null)", column, no, no, yes, no, no}, column+" is not null"
		if isText {
			v = operand{column, "to_number(null)", yes, no, no, no, no}
		}
	}
	if needsText {
		present += " and " + v.isText
	}
	verdict := "case when " + holds(v) + " then 1 else 0 end"
	if column != "" {
		return "case when " + present + " then " + verdict + " end = 1", err
	}
	return "(select max(" + verdict + ") from table(tab.user_data.header.properties) p where " + present + ") = 1", err
}

func (d dialect) Compare(identifier, operator string, constant jms.Value) (string, error) {
	kind, size := constant.Type(), math.Abs(constant.Float64())
	if (kind == jms.TypeFloat || kind == jms.TypeDouble) && (math.IsNaN(size) || math.IsInf(size, 0)) {
		return "", errors.New("it has a constant that is not a finite number")
	}
	return d.test(identifier, false, func(v operand) string {
		switch kind {
		case jms.TypeString:
			if operator == "=" {
				return v.isText + " and " + isOneOf(v.text, constant.Text())
			}
			return v.isText + " and case when " + isOneOf(v.text, constant.Text()) + " then 1 else 0 end = 0"
		case jms.TypeBoolean:
			return fmt.Sprintf("%s and abs(sign(%s)) %s %d", v.isBoolean, v.number, operator, constant.Int64())
		default:
			return compareNumber(v, operator, constant)
		}
	})
}

// compareNumber follows Java's promotion: it compares in the wider of the two types.
func compareNumber(v operand, operator string, constant jms.Value) string {
	exact, single, double := constant.Int64(), float32(constant.Int64()), float64(constant.Int64())
	if constant.Type() >= jms.TypeFloat {
		single, double = float32(constant.Float64()), constant.Float64()
	} else if -1<<24 < exact && exact < 1<<24 { // Every type holds it exactly.
		return fmt.Sprintf("(%s or %s or %s) and %s %s %d", v.isInteger, v.isFloat, v.isDouble, v.number, operator, exact)
	}
	doubleSQL := strconv.FormatFloat(double, 'E', -1, 64) + "d"
	ofFloat := fmt.Sprintf("to_binary_float(%s) %s %sf", v.number, operator, strconv.FormatFloat(float64(single), 'E', -1, 32))
	ofDouble := fmt.Sprintf("to_binary_double(%s) %s %s", v.number, operator, doubleSQL)
	ofInteger := fmt.Sprintf("%s %s %d", v.number, operator, exact)
	switch constant.Type() {
	case jms.TypeDouble:
		ofInteger, ofFloat = ofDouble, fmt.Sprintf("to_binary_double(to_binary_float(%s)) %s %s", v.number, operator, doubleSQL)
	case jms.TypeFloat:
		ofInteger = ofFloat
	default:
	}
	return fmt.Sprintf("%s and %s or %s and %s or %s and %s", v.isInteger, ofInteger, v.isFloat, ofFloat, v.isDouble, ofDouble)
}

func (d dialect) In(identifier string, values []string) (string, error) {
	return d.test(identifier, true, func(v operand) string { return isOneOf(v.text, values...) })
}

func (d dialect) Like(identifier, pattern string) (string, error) {
	return d.test(identifier, false, func(v operand) string {
		switch {
		case pattern == "":
			return v.isText + " and " + v.text + " is null"
		case strings.Trim(pattern, "%") == "":
			return v.isText
		}
		return fmt.Sprintf("%s and %s like %s escape '%c'", v.isText, v.text, textSQL(pattern), selector.LikeEscape)
	})
}

func (d dialect) IsNull(identifier string) (string, error) {
	present, err := d.test(identifier, false, func(operand) string { return "1 = 1" })
	return "case when " + present + " then 1 else 0 end = 0", err
}

// isOneOf allows for Oracle's empty string, which is NULL.
func isOneOf(text string, values ...string) string {
	tests := make([]string, len(values))
	for i, value := range values {
		if tests[i] = text + " = " + textSQL(value); value == "" {
			tests[i] = text + " is null"
		}
	}
	return "(" + strings.Join(tests, " or ") + ")"
}

// textSQL writes a string so that nothing of it but ASCII letters and digits stands as it is.
func textSQL(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if r := rune(unit); r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, `\%04X`, unit)
		}
	}
	return "to_char(unistr('" + escaped.String() + "'))"
}
