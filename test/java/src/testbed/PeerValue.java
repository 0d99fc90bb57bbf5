package testbed;

import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A property, map entry or stream item with its Java type. The twin of Go's testbed.PeerValue. */
record PeerValue(String key, String type, String value, List<PeerValue> items) {
    static PeerValue of(String key, Object value) {
        if (value == null) {
            return new PeerValue(key, "null", "", null);
        } else if (value instanceof byte[] bytes) {
            return new PeerValue(key, "byte[]", Base64.getEncoder().encodeToString(bytes), null);
        } else if (value instanceof Map<?, ?> map) {
            return new PeerValue(key, "Map", "", sorted(map));
        } else if (value instanceof List<?> list) {
            return new PeerValue(key, "List", "", inOrder(list));
        }
        return new PeerValue(key, value.getClass().getSimpleName(), value.toString(), null);
    }

    /** Gives null for no entries, which Go reads as a nil slice. */
    static List<PeerValue> sorted(Map<?, ?> entries) {
        return entries.isEmpty() ? null : new TreeMap<>(entries).entrySet().stream()
                .map(entry -> of((String) entry.getKey(), entry.getValue()))
                .toList();
    }

    /** Gives null for no items, which Go reads as a nil slice. */
    static List<PeerValue> inOrder(List<?> items) {
        return items.isEmpty() ? null : items.stream().map(item -> of("", item)).toList();
    }

    static Map<String, Object> toMap(List<PeerValue> entries) {
        Map<String, Object> map = new LinkedHashMap<>();
        if (entries != null) {
            entries.forEach(entry -> map.put(entry.key, entry.toObject()));
        }
        return map;
    }

    static List<Object> toList(List<PeerValue> items) {
        List<Object> list = new ArrayList<>();
        if (items != null) {
            items.forEach(item -> list.add(item.toObject()));
        }
        return list;
    }

    private Object toObject() {
        return switch (type) {
            case "null" -> null;
            case "Boolean" -> toBoolean();
            case "Byte" -> Byte.valueOf(value);
            case "Short" -> Short.valueOf(value);
            case "Integer" -> Integer.valueOf(value);
            case "Long" -> Long.valueOf(value);
            case "Float" -> Float.valueOf(value);
            case "Double" -> Double.valueOf(value);
            case "Character" -> toCharacter();
            case "String" -> value;
            case "byte[]" -> Base64.getDecoder().decode(value);
            case "Map" -> toMap(items);
            case "List" -> toList(items);
            default -> throw malformed();
        };
    }

    private Boolean toBoolean() {
        if (!value.equals("true") && !value.equals("false")) {
            throw malformed();
        }
        return Boolean.valueOf(value);
    }

    private Character toCharacter() {
        if (value.length() != 1) {
            throw malformed();
        }
        return value.charAt(0);
    }

    private IllegalArgumentException malformed() {
        return new IllegalArgumentException("no Java value fits " + this);
    }
}
