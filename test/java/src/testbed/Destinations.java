package testbed;

import jakarta.jms.Destination;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.ActiveMQTopic;

/** Reads and writes destinations as KIND:NAME. The empty string is no destination. */
final class Destinations {
    private Destinations() {}

    static Destination parse(String text) {
        if (text == null || text.isEmpty()) {
            return null;
        }
        String[] kindAndName = text.split(":", 2);
        return switch (kindAndName.length == 2 ? kindAndName[0] : "") {
            case "queue" -> new ActiveMQQueue(kindAndName[1]);
            case "topic" -> new ActiveMQTopic(kindAndName[1]);
            case "temp-queue" -> new ActiveMQTempQueue(kindAndName[1]);
            case "temp-topic" -> new ActiveMQTempTopic(kindAndName[1]);
            default -> throw new IllegalArgumentException("write queue:NAME or topic:NAME, not " + text);
        };
    }

    static String format(Destination destination) {
        if (destination instanceof ActiveMQDestination d) {
            return (d.isTemporary() ? "temp-" : "") + (d.isQueue() ? "queue:" : "topic:") + d.getPhysicalName();
        }
        return "";
    }
}
