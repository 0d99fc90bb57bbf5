-- Format version 1. Users keep these files, so a released script never changes: the next one migrates from it.

-- The last serial number given to a message. Numbers only rise.
CREATE TABLE counter (serial INTEGER NOT NULL) STRICT;
INSERT INTO counter VALUES (0);

-- A connection lives while its lock file, named after its id, is locked.
CREATE TABLE connections (
    id        INTEGER PRIMARY KEY,
    client_id TEXT UNIQUE
) STRICT;

-- A mailbox is a queue, a temporary destination, or the backlog of one subscription.
CREATE TABLE mailboxes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT,
    name       TEXT,
    -- The connection that it goes with, unless it is there to stay.
    owner      INTEGER REFERENCES connections ON DELETE CASCADE,
    -- Rises whenever messages are handed back.
    hand_backs INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, name)
) STRICT;
CREATE INDEX owned_mailboxes ON mailboxes (owner);

CREATE TABLE subscriptions (
    mailbox   INTEGER PRIMARY KEY REFERENCES mailboxes ON DELETE CASCADE,
    kind      TEXT NOT NULL,
    topic     TEXT NOT NULL,
    selector  TEXT NOT NULL,
    client_id TEXT NOT NULL,
    -- NULL unless the subscription is durable.
    name      TEXT,
    UNIQUE (client_id, name)
) STRICT;

CREATE TABLE consumers (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    connection INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    mailbox    INTEGER NOT NULL REFERENCES mailboxes ON DELETE CASCADE
) STRICT;

-- Written once. The id is (9 - priority) << 56 | serial, so ids sort in the order of delivery.
CREATE TABLE messages (
    id   INTEGER PRIMARY KEY,
    head BLOB NOT NULL,
    body BLOB
) STRICT;

-- What changes about a message, kept apart so that its body is never rewritten.
CREATE TABLE slots (
    mailbox    INTEGER NOT NULL,
    -- The consumer that has the message, or 0 while it waits.
    holder     INTEGER NOT NULL,
    message    INTEGER NOT NULL,
    -- How many deliveries have ended without settling it.
    deliveries INTEGER NOT NULL,
    -- In milliseconds since 1970, or 0 for never.
    expiration INTEGER NOT NULL,
    -- An estimate of its bytes in memory.
    size       INTEGER NOT NULL,
    PRIMARY KEY (mailbox, holder, message)
) STRICT, WITHOUT ROWID;
CREATE INDEX expiring_slots ON slots (expiration) WHERE expiration > 0 AND holder = 0;

CREATE TRIGGER slot_deleted AFTER DELETE ON slots BEGIN
    DELETE FROM messages WHERE id = old.message;
END;

CREATE TRIGGER mailbox_deleted AFTER DELETE ON mailboxes BEGIN
    DELETE FROM slots WHERE mailbox = old.id;
END;
