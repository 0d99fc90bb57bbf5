package profiles

import (
	"fmt"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

// typeOf gives the destination type that takes a class's messages as they are.
func typeOf(class jms.Class) schemas.DestinationType {
	switch class {
	case jms.MapMessage:
		return schemas.MapType
	case jms.StreamMessage:
		return schemas.StreamType
	case jms.BytesMessage, jms.ObjectMessage:
		return schemas.BytesType
	default:
		return schemas.TextType
	}
}

// classOf gives the class that carries a destination type.
func classOf(t schemas.DestinationType) (jms.Class, error) {
	switch t {
	case schemas.TextType, schemas.XMLType, schemas.OracleXMLType, schemas.OracleObjectType:
		return jms.TextMessage, nil
	case schemas.MapType:
		return jms.MapMessage, nil
	case schemas.StreamType:
		return jms.StreamMessage, nil
	case schemas.BytesType:
		return jms.BytesMessage, nil
	}
	return "", fmt.Errorf("%q is not a destination type", t)
}

// ChooseBody completes a destination type and a class, of which either or both
// may be empty, and refuses a pair that clashes.
func ChooseBody(t schemas.DestinationType, class jms.Class) (schemas.DestinationType, jms.Class, error) {
	if t == "" {
		t = typeOf(class)
	}
	usual, err := classOf(t)
	switch {
	case err != nil:
		return "", "", err
	case class == "" || class == usual:
		return t, usual, nil
	case class == jms.PlainMessage, class == jms.ObjectMessage && t == schemas.BytesType:
		return t, class, nil
	}
	return "", "", fmt.Errorf("the message class %s clashes with the destination type %s, which is sent as a %s", class, t, usual)
}
