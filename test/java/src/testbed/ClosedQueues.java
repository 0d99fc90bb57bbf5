package testbed;

import java.util.Set;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.security.AuthorizationMap;

/**
 * Closes two families of queues and leaves all else open. ActiveMQ's own map cannot say that: it
 * unions the rights of every wildcard that matches.
 */
final class ClosedQueues implements AuthorizationMap {
    /** The broker skips its check when there is no access list. */
    private static final Set<?> EVERYBODY = null;
    private static final Set<?> NOBODY = Set.of();

    @Override
    public Set<?> getReadACLs(ActiveMQDestination destination) {
        return isQueueUnder("forbidden.", destination) ? NOBODY : EVERYBODY;
    }

    @Override
    public Set<?> getWriteACLs(ActiveMQDestination destination) {
        return isQueueUnder("DLQ.nodlq.", destination) ? NOBODY : getReadACLs(destination);
    }

    @Override
    public Set<?> getAdminACLs(ActiveMQDestination destination) {
        return EVERYBODY;
    }

    @Override
    public Set<?> getTempDestinationAdminACLs() {
        return EVERYBODY;
    }

    @Override
    public Set<?> getTempDestinationReadACLs() {
        return EVERYBODY;
    }

    @Override
    public Set<?> getTempDestinationWriteACLs() {
        return EVERYBODY;
    }

    private static boolean isQueueUnder(String prefix, ActiveMQDestination destination) {
        return destination.isQueue() && destination.getPhysicalName().startsWith(prefix);
    }
}
