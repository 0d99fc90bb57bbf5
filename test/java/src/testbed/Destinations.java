package testbed;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.ActiveMQTopic;

/** Reads and writes destinations as KIND:NAME. The empty string is no destination. */
final class Destinations {
    private Destinations() {}

    static Destination parse(String text, Session session) throws JMSException {
        if (text == null || text.isEmpty()) {
            return null;
        }
        String[] kindAndName = text.split(":", 2);
        // ActiveMQ's session would take a name that starts with "ID:" for a temporary one.
        boolean activeMQ = session instanceof ActiveMQSession;
        return switch (kindAndName.length == 2 ? kindAndName[0] : "") {
            case "queue" -> activeMQ ? new ActiveMQQueue(kindAndName[1]) : session.createQueue(kindAndName[1]);
            case "topic" -> activeMQ ? new ActiveMQTopic(kindAndName[1]) : session.createTopic(kindAndName[1]);
            case "temp-queue" -> new ActiveMQTempQueue(kindAndName[1]);
            case "temp-topic" -> new ActiveMQTempTopic(kindAndName[1]);
            default -> throw new IllegalArgumentException("write queue:NAME or topic:NAME, not " + text);
        };
    }

    static String format(Destination destination) throws JMSException {
        if (destination instanceof Queue queue) {
            return (queue instanceof TemporaryQueue ? "temp-queue:" : "queue:") + queue.getQueueName();
        } else if (destination instanceof Topic topic) {
            return (topic instanceof TemporaryTopic ? "temp-topic:" : "topic:") + topic.getTopicName();
        }
        return "";
    }
}
