package selector

import (
	"slices"

	"github.com/jms-connector/jms-connector/jms"
)

// truth is ordered so that SQL's three-valued AND is min, and its OR is max.
type truth uint8

const (
	isFalse truth = iota
	isUnknown
	isTrue
)

func truthOf(condition bool) truth {
	if condition {
		return isTrue
	}
	return isFalse
}

func (t truth) not() truth { return isTrue - t }

var null jms.Value

func isNull(v jms.Value) bool { return v.Type() == jms.TypeNull }

// decide evaluates a node that is used as a condition.
func decide(n node, m *jms.Message) truth {
	switch n := n.(type) {
	case *junction:
		return n.decide(m)
	case *negation:
		return decide(n.operand, m).not()
	case *comparison:
		return compare(n.operator, valueOf(n.left, m), valueOf(n.right, m))
	case *between:
		return n.decide(m)
	case *membership:
		return n.decide(m)
	case *like:
		return n.decide(m)
	case *nullTest:
		return truthOf(isNull(n.subject.read(m)))
	default:
		return compare(opEqual, valueOf(n, m), jms.Boolean(true))
	}
}

// valueOf evaluates a node that is used as an operand.
func valueOf(n node, m *jms.Message) jms.Value {
	switch n := n.(type) {
	case *literal:
		return n.value
	case *identifier:
		return n.read(m)
	case *signed:
		return applySign(n.negative, valueOf(n.operand, m))
	case *arithmetic:
		result := valueOf(n.first, m)
		for _, step := range n.steps {
			result = calculate(step.operator, result, valueOf(step.operand, m))
		}
		return result
	default:
		if result := decide(n, m); result != isUnknown {
			return jms.Boolean(result == isTrue)
		}
		return null
	}
}

func (n *identifier) read(m *jms.Message) jms.Value {
	if n.header != nil {
		return n.header.read(m)
	}
	value, _ := jms.Lookup(m.Properties, n.name)
	return value
}

func (n *junction) decide(m *jms.Message) truth {
	decisive := truthOf(n.operator == opOr)
	result := decisive.not()
	for _, operand := range n.operands {
		switch decide(operand, m) {
		case decisive:
			return decisive
		case isUnknown:
			result = isUnknown
		default:
		}
	}
	return result
}

func (n *between) decide(m *jms.Message) truth {
	subject, low, high := valueOf(n.subject, m), valueOf(n.low, m), valueOf(n.high, m)
	if n.outside {
		return max(compare(opLess, subject, low), compare(opGreater, subject, high))
	}
	return min(compare(opGreaterEqual, subject, low), compare(opLessEqual, subject, high))
}

// The specification defines IN and LIKE only for strings and NULL. For other
// values ActiveMQ makes IN unknown and LIKE false, and so do these.

func (n *membership) decide(m *jms.Message) truth {
	subject := n.subject.read(m)
	if subject.Type() != jms.TypeString {
		return isUnknown
	}
	_, found := slices.BinarySearch(n.sortedValues, subject.Text())
	return truthOf(found)
}

func (n *like) decide(m *jms.Message) truth {
	subject := n.subject.read(m)
	if isNull(subject) {
		return isUnknown
	}
	return truthOf(subject.Type() == jms.TypeString && n.pattern.matches(subject.Text()))
}

// compare is false of unlike types whatever the operator, <> included.
func compare(op operator, left, right jms.Value) truth {
	switch {
	case isNull(left) || isNull(right):
		return isUnknown
	case isNumber(left) && isNumber(right):
		return truthOf(compareNumbers(op, left, right))
	case left.Type() != right.Type() || !op.isEquality():
		return isFalse
	case left.Type() == jms.TypeString:
		return truthOf((left.Text() == right.Text()) == (op == opEqual))
	case left.Type() == jms.TypeBoolean:
		return truthOf((left.Bool() == right.Bool()) == (op == opEqual))
	default:
		return isFalse
	}
}
