package testbed;

import com.solacesystems.jms.SolConnectionFactory;
import com.solacesystems.jms.SolJmsUtility;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.util.Objects;

/** Connects with Solace's own JMS client, without JNDI. The twin of Go's testbed.SolaceOptions. */
record SolaceClient(String vpn, boolean xmlPayload) {
    Connection connect(String address, String username, String password) throws JMSException {
        SolConnectionFactory factory = newFactory();
        factory.setHost("tcp://" + address);
        factory.setVPN(Objects.requireNonNullElse(vpn, "default"));
        factory.setUsername(Objects.requireNonNullElse(username, "default"));
        factory.setPassword(Objects.requireNonNullElse(password, ""));
        factory.setXmlPayload(xmlPayload);
        // Queues and transactions need guaranteed transport.
        factory.setDirectTransport(false);
        return factory.createConnection();
    }

    private static SolConnectionFactory newFactory() {
        try {
            return SolJmsUtility.createConnectionFactory();
        } catch (Exception failure) {
            throw new IllegalStateException("making Solace's connection factory", failure);
        }
    }
}
