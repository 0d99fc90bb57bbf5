package testbed;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.StringJoiner;

/** Answers calls from Go: one JSON line each on standard input, one each on standard output. */
final class JsonLines {
    /** Does one call's work. Calls run at the same time, and are answered as they finish. */
    interface Handler<R> {
        Object handle(R request) throws Exception;
    }

    record Call(long id, JsonNode request) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Answer(long id, Object result, String error) {}

    /** Escapes all but ASCII, so that neither the locale nor an unpaired surrogate can spoil a line. */
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .build());

    private JsonLines() {}

    /** Serves until standard input ends, and then ends the JVM, whatever is still running. */
    static <R> void serve(Class<R> requestType, Handler<R> handler) {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try {
            for (String line; (line = input.readLine()) != null; ) {
                Call call = JSON.readValue(line, Call.class);
                new Thread(() -> answer(call, requestType, handler)).start();
            }
        } catch (IOException | RuntimeException | Error failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private static <R> void answer(Call call, Class<R> requestType, Handler<R> handler) {
        try {
            print(new Answer(call.id(), handler.handle(JSON.treeToValue(call.request(), requestType)), null));
        } catch (Throwable failure) {
            print(new Answer(call.id(), null, describe(failure)));
        }
    }

    private static void print(Answer answer) {
        try {
            System.out.println(JSON.writeValueAsString(answer));
        } catch (JsonProcessingException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String describe(Throwable failure) {
        StringJoiner causes = new StringJoiner("; caused by ");
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            causes.add(cause.toString());
        }
        return causes.toString();
    }
}
