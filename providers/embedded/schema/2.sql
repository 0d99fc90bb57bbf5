-- From format version 1 to 2: delivery delays and message groups.

-- The version that the connection's process writes. A process of version 1 gives no value for it, and so cannot connect.
ALTER TABLE connections ADD COLUMN format INTEGER NOT NULL DEFAULT 1;

-- The 64-bit FNV-1a hash of a queue message's JMSXGroupID, or 0 for none.
ALTER TABLE slots ADD COLUMN group_key INTEGER NOT NULL DEFAULT 0;
CREATE INDEX grouped_slots ON slots (mailbox, group_key, holder, message) WHERE group_key <> 0;

-- A message that is not due yet has a row here in place of its slot. When it falls due, it gets a slot and a new serial number.
CREATE TABLE delays (
    mailbox    INTEGER NOT NULL,
    -- In milliseconds since 1970.
    due        INTEGER NOT NULL,
    -- The serial number of its send, which orders those that fall due together.
    serial     INTEGER NOT NULL,
    message    INTEGER NOT NULL,
    expiration INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    group_key  INTEGER NOT NULL,
    PRIMARY KEY (mailbox, due, serial)
) STRICT, WITHOUT ROWID;
CREATE INDEX due_delays ON delays (due);

CREATE TRIGGER mailbox_with_delays_deleted AFTER DELETE ON mailboxes BEGIN
    DELETE FROM messages WHERE id IN (SELECT message FROM delays WHERE mailbox = old.id);
    DELETE FROM delays WHERE mailbox = old.id;
END;
