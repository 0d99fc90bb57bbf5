package testbed;

import java.security.Principal;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.security.SecurityContext;
import org.apache.activemq.security.SimpleAuthenticationBroker;

/**
 * ActiveMQ's simple authentication, with one account and anonymous access. Nobody is in a group:
 * the stock anonymous user is, which takes a class from a further jar, activemq-jaas.
 */
final class OneAccount extends SimpleAuthenticationBroker {
    OneAccount(org.apache.activemq.broker.Broker next, String username, String password) {
        // Unlike Map.of, singletonMap may be asked for a null user name.
        super(next, Collections.singletonMap(username, password), Map.of(username, Set.of()));
    }

    @Override
    public SecurityContext authenticate(String username, String password, X509Certificate[] certificates) {
        if (username != null || password != null) {
            return super.authenticate(username, password, certificates);
        }
        return new SecurityContext("anonymous") {
            @Override
            public Set<Principal> getPrincipals() {
                return Set.of();
            }
        };
    }
}
