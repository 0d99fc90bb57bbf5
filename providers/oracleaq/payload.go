package oracleaq

import (
	"maps"
	"slices"
	"strings"

	"github.com/jms-connector/jms-connector/jms"
	"github.com/jms-connector/jms-connector/schemas"
)

// The payload types that have a mapping of their own.
const (
	rawType      = "RAW"
	xmlType      = "SYS.XMLTYPE"
	anyJMSType   = "SYS.AQ$_JMS_MESSAGE"
	textJMSType  = "SYS.AQ$_JMS_TEXT_MESSAGE"
	bytesJMSType = "SYS.AQ$_JMS_BYTES_MESSAGE"
	mapJMSType   = "SYS.AQ$_JMS_MAP_MESSAGE"
)

const notCarried schemas.DestinationType = "none"

func documentType(payloadType string) schemas.DestinationType {
	switch payloadType {
	case anyJMSType:
		return ""
	case textJMSType:
		return schemas.TextType
	case bytesJMSType, rawType:
		return schemas.BytesType
	case mapJMSType:
		return schemas.MapType
	case xmlType:
		return schemas.OracleXMLType
	}
	if strings.HasPrefix(payloadType, "SYS.") || !strings.Contains(payloadType, ".") {
		return notCarried
	}
	return schemas.OracleObjectType
}

// payload is how the messages of one queue are written and read.
type payload struct {
	// enqueue has a block for each class that the queue takes.
	enqueue map[jms.Class]string
	dequeue string
	// hasHeader says that the payload is a JMS type. isRaw and object are for two of the others.
	hasHeader, isRaw bool
	object           *field
}

func (c *connection) payloadOf(q *queue) (*payload, error) {
	switch kind := documentType(q.payloadType); {
	case kind == notCarried:
		return nil, unsupported("that type is not carried")
	case q.payloadType == rawType:
		p := barePayload("raw(32767)", "payload := take_raw;", "put_raw(payload);")
		p.isRaw, p.enqueue[jms.BytesMessage] = true, p.enqueue[jms.TextMessage]
		return p, nil
	case kind == schemas.OracleXMLType:
		return barePayload("sys.xmltype", "payload := take_xml;", "put_xml(payload);"), nil
	case kind == schemas.OracleObjectType:
		owner, object, _ := strings.Cut(q.payloadType, ".")
		root := &field{element: xmlName(q.object), typ: name{owner, object}}
		if err := c.describe(root, 0, new(0)); err != nil {
			return nil, err
		}
		p := barePayload(root.typ.quoted(), root.takeSQL("payload", 0), root.putSQL("payload", 0))
		p.object = root
		return p, nil
	}
	return jmsPayload(q.payloadType), nil
}

func barePayload(sqlType, take, put string) *payload {
	return &payload{enqueue: map[jms.Class]string{jms.TextMessage: enqueueSQL(sqlType, take)}, dequeue: dequeueSQL(sqlType, put)}
}

// enqueueSQL binds a tape, and gives the message's id.
func enqueueSQL(sqlType, take string) string {
	return `declare
  payload ` + sqlType + `;
  queue_name varchar2(300);
  options dbms_aq.enqueue_options_t;
  props dbms_aq.message_properties_t;
  extras varchar2(4000);
  items integer;
  id raw(16);` + takeSQL + `begin
  queue_name := take_text;
  props.priority := take_number;
  props.expiration := take_number;
  props.correlation := take_text;
  extras := take_text;
  if extras is not null then props.user_property := sys.anydata.convertvarchar2(extras); end if;
  ` + take + `
  options.visibility := dbms_aq.on_commit;
  dbms_aq.enqueue(queue_name => queue_name, enqueue_options => options, message_properties => props, payload => payload, msgid => id);
  :2 := rawtohex(id);
end;`
}

// noMessage is not NULL, which the driver also gives for a value that it did not read.
const noMessage = "none"

// dequeueSQL binds a queue, a subscriber and a condition. It gives a tape, why the payload could not be read,
// if so, and the message's id or noMessage. An exception would undo the dequeue uncounted, and block the queue for ever.
func dequeueSQL(sqlType, put string) string {
	return `declare
  payload ` + sqlType + `;
  queue_name varchar2(300) := :1;
  options dbms_aq.dequeue_options_t;
  props dbms_aq.message_properties_t;
  extras varchar2(32767);
  id raw(16);
  problem varchar2(4000);
  no_message exception;
  pragma exception_init(no_message, -25228);` + putSQL + `begin
  options.consumer_name := :2;
  options.deq_condition := :3;
  options.dequeue_mode := dbms_aq.remove;
  options.visibility := dbms_aq.on_commit;
  options.navigation := dbms_aq.first_message;
  options.wait := dbms_aq.no_wait;
  begin
    dbms_aq.dequeue(queue_name => queue_name, dequeue_options => options, message_properties => props, payload => payload, msgid => id);
  exception when no_message then id := null;
  end;
  if id is not null then
    dbms_lob.createtemporary(tape, true);
    put_text(rawtohex(id));
    put_number(props.attempts);
    put_number(round((props.enqueue_time - date '1970-01-01') * 86400));
    put_number(props.priority);
    put_number(props.expiration);
    put_text(props.correlation);
    begin
      if props.user_property is not null and props.user_property.gettypename() = 'SYS.VARCHAR2' then
        extras := props.user_property.accessvarchar2();
      end if;
      put_text(extras);
      ` + put + `
    exception when others then problem := sqlerrm;
    end;
  end if;
  :4 := tape;
  :5 := problem;
  :6 := nvl(rawtohex(id), '` + noMessage + `');
end;`
}

// jmsBody is the PL/SQL for one class of JMS message, held in the variable msg.
type jmsBody struct{ sqlType, word, take, put string }

func jmsBodies() map[jms.Class]jmsBody {
	return map[jms.Class]jmsBody{
		jms.TextMessage: {
			textJMSType, "text",
			`if next_length between 1 and 4000 then msg.set_text(take_text); elsif next_length >= 0 then msg.set_text(take_clob); end if;`,
			`if msg.text_vc is not null then put_text(msg.text_vc); else put_clob(msg.text_lob); end if;`,
		},
		jms.BytesMessage: {
			bytesJMSType, "bytes",
			`if next_length > 2000 then msg.set_bytes(take_blob); elsif next_length > 0 then msg.set_bytes(take_raw); else msg.bytes_len := 0; end if;`,
			`if msg.bytes_raw is not null then put_raw(msg.bytes_raw); else put_blob(msg.bytes_lob); end if;`,
		},
		jms.MapMessage: {mapJMSType, "map", takeMapSQL, putMapSQL},
	}
}

// jmsPayload serves the type of one class, or AQ$_JMS_MESSAGE, which wraps any.
func jmsPayload(sqlType string) *payload {
	p, bodies, put := &payload{enqueue: map[jms.Class]string{}, hasHeader: true}, jmsBodies(), ""
	for _, class := range slices.Sorted(maps.Keys(bodies)) {
		body := bodies[class]
		declare, wrapped := "declare msg "+body.sqlType+" := ", "msg"
		write := "; begin put_text('" + string(class) + "'); " + body.put + " end;"
		switch sqlType {
		case body.sqlType:
			put = declare + "payload" + write
		case anyJMSType:
			wrapped = anyJMSType + ".construct(msg)"
			put += "when dbms_aq.jms_" + body.word + "_message then " + declare + "payload.cast_to_" + body.word + "_msg()" + write + "\n"
		default:
			continue
		}
		p.enqueue[class] = enqueueSQL(sqlType, declare+body.sqlType+".construct(); begin"+takeHeaderSQL+body.take+"\npayload := "+wrapped+"; end;")
	}
	if sqlType == anyJMSType {
		put = "case payload.message_type\n" + put + "else raise_application_error(-20000, 'it is not a text, bytes or map message'); end case;"
	}
	p.dequeue = dequeueSQL(sqlType, putHeaderSQL+put)
	return p
}

// A property or a map's entry is its name, its javaType and its value.
const (
	takeHeaderSQL = `
  declare
    address varchar2(1024) := take_text;
    item_name varchar2(100);
  begin
    if address is not null then msg.set_replyto(sys.aq$_agent(null, address, 0)); end if;
    msg.set_type(take_text);
    msg.set_userid(take_text);
    msg.set_appid(take_text);
    msg.set_groupid(take_text);
    msg.set_groupseq(take_number);
    items := take_number;
    for i in 1 .. items loop
      item_name := take_text;
      case take_number
        when 20 then msg.set_boolean_property(item_name, take_number = 1);
        when 21 then msg.set_byte_property(item_name, take_number);
        when 22 then msg.set_short_property(item_name, take_number);
        when 23 then msg.set_int_property(item_name, take_number);
        when 24 then msg.set_long_property(item_name, take_number);
        when 25 then msg.set_float_property(item_name, take_number);
        when 26 then msg.set_double_property(item_name, take_number);
        when 27 then msg.set_string_property(item_name, take_text);
      end case;
    end loop;
  end;
`
	putHeaderSQL = `
  put_text(payload.header.replyto.address);
  put_text(payload.header.type);
  put_text(payload.header.userid);
  put_text(payload.header.appid);
  put_text(payload.header.groupid);
  put_number(payload.header.groupseq);
  if payload.header.properties is null then
    put_number(0);
  else
    put_number(payload.header.properties.count);
    for i in 1 .. payload.header.properties.count loop
      put_text(payload.header.properties(i).name);
      put_number(payload.header.properties(i).java_type);
      if payload.header.properties(i).java_type = 27 then
        put_text(payload.header.properties(i).str_value);
      else
        put_number(payload.header.properties(i).num_value);
      end if;
    end loop;
  end if;
`
	// A map lives in one of a few slots of the database's JVM, and clean_all frees any that a failed block has left.
	takeMapSQL = `
  declare
    slot pls_integer;
    item_name varchar2(200);
  begin
    sys.aq$_jms_map_message.clean_all;
    slot := msg.clear_body(-1);
    items := take_number;
    for i in 1 .. items loop
      item_name := take_text;
      case take_number
        when 20 then msg.set_boolean(slot, item_name, take_number = 1);
        when 21 then msg.set_byte(slot, item_name, take_number);
        when 22 then msg.set_short(slot, item_name, take_number);
        when 23 then msg.set_int(slot, item_name, take_number);
        when 24 then msg.set_long(slot, item_name, take_number);
        when 25 then msg.set_float(slot, item_name, take_number);
        when 26 then msg.set_double(slot, item_name, take_number);
        when 27 then msg.set_string(slot, item_name, take_clob);
        when 28 then msg.set_char(slot, item_name, take_text);
        when 29 then msg.set_bytes(slot, item_name, take_blob);
      end case;
    end loop;
    msg.flush(slot);
    msg.clean(slot);
  end;`
	putMapSQL = `
  declare
    slot pls_integer;
    names sys.aq$_jms_namearray := sys.aq$_jms_namearray();
    item sys.aq$_jms_value;
  begin
    sys.aq$_jms_map_message.clean_all;
    slot := msg.prepare(-1);
    if msg.get_size(slot) > 0 then names := msg.get_names(slot); end if;
    put_number(names.count);
    for i in 1 .. names.count loop
      put_text(names(i));
      msg.get_object(slot, names(i), item);
      case item.type
        when sys.dbms_jms_plsql.data_type_boolean then put_number(20); put_number(item.num_val);
        when sys.dbms_jms_plsql.data_type_byte then put_number(21); put_number(item.num_val);
        when sys.dbms_jms_plsql.data_type_short then put_number(22); put_number(item.num_val);
        when sys.dbms_jms_plsql.data_type_integer then put_number(23); put_number(item.num_val);
        when sys.dbms_jms_plsql.data_type_long then put_number(24); put_number(item.num_val);
        when sys.dbms_jms_plsql.data_type_float then put_number(25); put_number(item.num_val);
        when sys.dbms_jms_plsql.data_type_double then put_number(26); put_number(item.num_val);
        when sys.dbms_jms_plsql.data_type_string then put_number(27); put_clob(item.text_val);
        when sys.dbms_jms_plsql.data_type_character then put_number(28); put_text(item.char_val);
        when sys.dbms_jms_plsql.data_type_bytes then put_number(29); put_blob(item.bytes_val);
      end case;
    end loop;
    msg.clean(slot);
  end;`
)
