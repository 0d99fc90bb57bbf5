package testbed;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;

/**
 * The Java side of the benchmark: ActiveMQ's client with its stock settings, on persistent
 * TextMessages. An instance is one run, on a connection of its own.
 */
public final class Bench {
    record Request(String workload, String address, String queue, int count, int bodySize, int batchSize, int consumers) {}

    record Result(int messages, long elapsedNanos, long cpuNanos) {}

    /** A consumer that gets nothing for this long gives up, and reports what it did get. */
    private static final long STARVED_MILLIS = 10_000;
    private static final long DRAIN_QUIET_MILLIS = 500;

    private final Request request;
    private final Connection connection;
    private final Queue queue;

    private Bench(Request request, Connection connection) {
        this.request = request;
        this.connection = connection;
        this.queue = new ActiveMQQueue(request.queue());
    }

    public static void main(String[] args) {
        JsonLines.serve(Request.class, request -> {
            try (Connection connection = new ActiveMQConnectionFactory("tcp://" + request.address()).createConnection()) {
                connection.start();
                return new Bench(request, connection).run();
            }
        });
    }

    private Result run() throws Exception {
        return switch (request.workload()) {
            case "send" -> send(Session.AUTO_ACKNOWLEDGE);
            case "sendBatched" -> send(Session.SESSION_TRANSACTED);
            case "listenTransacted" -> listen(Session.SESSION_TRANSACTED);
            case "listenClientAck" -> listen(Session.CLIENT_ACKNOWLEDGE);
            case "receiveBatched" -> receiveBatched();
            case "drain" -> drain();
            default -> throw new IllegalArgumentException("there is no workload " + request.workload());
        };
    }

    /** Outside a transaction, the client waits for the broker to confirm each persistent message. */
    private Result send(int sessionMode) throws JMSException {
        boolean transacted = sessionMode == Session.SESSION_TRANSACTED;
        Session session = openSession(sessionMode);
        MessageProducer producer = session.createProducer(queue);
        String body = "x".repeat(request.bodySize());

        Stopwatch watch = new Stopwatch();
        int sent = 0;
        while (sent < request.count()) {
            producer.send(session.createTextMessage(body));
            sent++;
            if (transacted && (sent % request.batchSize() == 0 || sent == request.count())) {
                session.commit();
            }
        }
        return watch.result(sent);
    }

    private Result listen(int sessionMode) throws JMSException, InterruptedException, ExecutionException {
        List<Session> sessions = new ArrayList<>();
        while (sessions.size() < request.consumers()) {
            sessions.add(openSession(sessionMode));
        }
        AtomicInteger started = new AtomicInteger();
        AtomicInteger settled = new AtomicInteger();
        CompletableFuture<Result> result = new CompletableFuture<>();

        // The broker starts dispatching as soon as a consumer exists, so making one is timed.
        Stopwatch watch = new Stopwatch();
        for (Session session : sessions) {
            session.createConsumer(queue).setMessageListener(message -> {
                if (started.incrementAndGet() > request.count()) {
                    return; // Left unsettled, it goes back to the queue.
                }
                try {
                    readBody(message);
                    if (sessionMode == Session.SESSION_TRANSACTED) {
                        session.commit();
                    } else {
                        message.acknowledge();
                    }
                    if (settled.incrementAndGet() == request.count()) {
                        result.complete(watch.result(request.count()));
                    }
                } catch (JMSException | RuntimeException failure) {
                    result.completeExceptionally(failure);
                }
            });
        }
        while (true) {
            int before = settled.get();
            try {
                return result.get(STARVED_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillRunning) {
                if (settled.get() == before) {
                    return watch.result(before);
                }
            }
        }
    }

    private Result receiveBatched() throws JMSException {
        Session session = openSession(Session.SESSION_TRANSACTED);

        Stopwatch watch = new Stopwatch();
        MessageConsumer consumer = session.createConsumer(queue);
        int received = 0;
        for (Message message; received < request.count() && (message = consumer.receive(STARVED_MILLIS)) != null; ) {
            readBody(message);
            if (++received % request.batchSize() == 0) {
                session.commit();
            }
        }
        if (received % request.batchSize() != 0) {
            session.commit();
        }
        return watch.result(received);
    }

    private Result drain() throws JMSException {
        Session session = openSession(Session.AUTO_ACKNOWLEDGE);

        Stopwatch watch = new Stopwatch();
        MessageConsumer consumer = session.createConsumer(queue);
        int received = 0;
        // Waiting longer while messages are still expected rides out a pause in the broker.
        while (consumer.receive(received < request.count() ? STARVED_MILLIS : DRAIN_QUIET_MILLIS) != null) {
            received++;
        }
        return watch.result(received);
    }

    private Session openSession(int mode) throws JMSException {
        return connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
    }

    /** The client decodes a text only when asked, and any application would ask. */
    private void readBody(Message message) throws JMSException {
        int length = ((TextMessage) message).getText().length();
        if (length != request.bodySize()) {
            throw new JMSException("a body has " + length + " characters, not " + request.bodySize());
        }
    }

    private static final class Stopwatch {
        private final long startCpu = cpuNanos();
        private final long start = System.nanoTime();

        Result result(int messages) {
            return new Result(messages, System.nanoTime() - start, cpuNanos() - startCpu);
        }

        private static long cpuNanos() {
            return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
        }
    }
}
