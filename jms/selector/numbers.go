package selector

import "github.com/jms-connector/jms-connector/jms"

// incomparable is the result of arithmetic on something that is not a number.
// Like any byte array, it makes every comparison false.
var incomparable = jms.Bytes(nil)

// Both isNumber and promotedType rely on jms listing the numeric types together, narrowest first.
func isNumber(v jms.Value) bool { return jms.TypeByte <= v.Type() && v.Type() <= jms.TypeDouble }

// promotedType is Java's binary numeric promotion.
func promotedType(left, right jms.Value) jms.ValueType {
	return max(jms.TypeInt, left.Type(), right.Type())
}

// as converts a number in one step, so that a long is rounded only once.
func as[T float32 | float64](v jms.Value) T {
	if v.Type() >= jms.TypeFloat {
		return T(v.Float64())
	}
	return T(v.Int64())
}

func compareNumbers(op operator, left, right jms.Value) bool {
	switch promotedType(left, right) {
	case jms.TypeDouble:
		return holds(op, as[float64](left), as[float64](right))
	case jms.TypeFloat:
		return holds(op, as[float32](left), as[float32](right))
	default:
		return holds(op, left.Int64(), right.Int64())
	}
}

func holds[T int64 | float32 | float64](op operator, left, right T) bool {
	switch op {
	case opEqual:
		return left == right
	case opNotEqual:
		return left != right
	case opLess:
		return left < right
	case opLessEqual:
		return left <= right
	case opGreater:
		return left > right
	default:
		return left >= right
	}
}

// calculate does Java's arithmetic: integers wrap around, and their division truncates.
func calculate(op operator, left, right jms.Value) jms.Value {
	if isNull(left) || isNull(right) {
		return null
	}
	if !isNumber(left) || !isNumber(right) {
		return incomparable
	}
	promoted := promotedType(left, right)
	if op == opDivide && promoted <= jms.TypeLong && right.Int64() == 0 {
		// Java would throw, and the specification is silent. ActiveMQ gives an infinity or NaN.
		promoted = jms.TypeDouble
	}
	switch promoted {
	case jms.TypeInt:
		return jms.Int(apply(op, int32(left.Int64()), int32(right.Int64())))
	case jms.TypeLong:
		return jms.Long(apply(op, left.Int64(), right.Int64()))
	case jms.TypeFloat:
		return jms.Float(apply(op, as[float32](left), as[float32](right)))
	default:
		return jms.Double(apply(op, as[float64](left), as[float64](right)))
	}
}

func apply[T int32 | int64 | float32 | float64](op operator, left, right T) T {
	switch op {
	case opPlus:
		return left + right
	case opMinus:
		return left - right
	case opTimes:
		return left * right
	default:
		return left / right
	}
}

// applySign multiplies, which promotes, wraps and signs a zero just as Java's unary operators do.
func applySign(negative bool, v jms.Value) jms.Value {
	if negative {
		return calculate(opTimes, v, jms.Int(-1))
	}
	return calculate(opTimes, v, jms.Int(1))
}
