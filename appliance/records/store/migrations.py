"""The schema, as the steps that build it. A released step is never edited: add another."""

from appliance.records.store.database import Migration
from appliance.records.store.to_utterances import to_utterances

MIGRATIONS: tuple[Migration, ...] = (
    """
    CREATE TABLE interviews (
        id TEXT PRIMARY KEY,
        patient_id TEXT NOT NULL,
        patient_name TEXT NOT NULL,
        language TEXT NOT NULL,
        form_id TEXT NOT NULL,
        form TEXT NOT NULL,
        progress TEXT NOT NULL,
        started_at TEXT NOT NULL,
        updated_at TEXT NOT NULL
    ) STRICT;
    CREATE INDEX interviews_by_patient ON interviews (patient_id, form_id);

    CREATE TABLE turns (
        interview_id TEXT NOT NULL REFERENCES interviews ON DELETE CASCADE,
        number INTEGER NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (interview_id, number)
    ) STRICT;

    CREATE TABLE traces (
        interview_id TEXT NOT NULL REFERENCES interviews ON DELETE CASCADE,
        number INTEGER NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (interview_id, number)
    ) STRICT;

    CREATE TABLE habits (
        patient_id TEXT NOT NULL,
        name TEXT NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (patient_id, name)
    ) STRICT;
    """,
    """
    CREATE TABLE facts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        patient_id TEXT NOT NULL,
        text TEXT NOT NULL,
        quote TEXT NOT NULL,
        interview_id TEXT,
        learned_at TEXT NOT NULL
    ) STRICT;
    CREATE INDEX facts_by_patient ON facts (patient_id);
    CREATE INDEX facts_by_interview ON facts (interview_id) WHERE interview_id IS NOT NULL;

    -- One for each embedder, so that the local one can stand in for a server's.
    CREATE TABLE vectors (
        fact_id INTEGER NOT NULL REFERENCES facts ON DELETE CASCADE,
        patient_id TEXT NOT NULL,
        embedder TEXT NOT NULL,
        vector BLOB NOT NULL,
        PRIMARY KEY (fact_id, embedder)
    ) STRICT;
    CREATE INDEX vectors_by_patient ON vectors (patient_id, embedder);

    -- The patient's words that the memory builder has yet to read.
    CREATE TABLE remarks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        patient_id TEXT NOT NULL,
        text TEXT NOT NULL,
        interview_id TEXT,
        at TEXT NOT NULL
    ) STRICT;

    -- Companion talk, and the memory builder's traces (with nothing heard or replied).
    CREATE TABLE exchanges (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        patient_id TEXT NOT NULL,
        at TEXT NOT NULL,
        heard TEXT NOT NULL,
        reply TEXT NOT NULL,
        trace TEXT NOT NULL
    ) STRICT;
    CREATE INDEX exchanges_by_patient ON exchanges (patient_id);

    -- What became of each thing on the schedule, by its local date and time.
    CREATE TABLE occasions (
        patient_id TEXT NOT NULL,
        due TEXT NOT NULL,
        subject TEXT NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (patient_id, due, subject)
    ) STRICT;

    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        patient_id TEXT NOT NULL,
        at TEXT NOT NULL,
        sender TEXT NOT NULL,
        text TEXT NOT NULL,
        spoken_at TEXT
    ) STRICT;

    -- A caregiver's token has no patient.
    CREATE TABLE tokens (
        id TEXT PRIMARY KEY,
        digest TEXT NOT NULL UNIQUE,
        patient_id TEXT,
        name TEXT NOT NULL,
        language TEXT NOT NULL,
        issued_at TEXT NOT NULL
    ) STRICT;

    -- Alerts of patients who are not at this bedside. They page nobody.
    CREATE TABLE notices (id TEXT PRIMARY KEY, patient_id TEXT NOT NULL, content TEXT NOT NULL) STRICT;
    """,
    """
    -- The timeline. `key` is unique to an event, so that a later version replaces it.
    CREATE TABLE events (
        patient_id TEXT NOT NULL,
        key TEXT NOT NULL,
        at TEXT NOT NULL,
        kind TEXT NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (patient_id, key)
    ) STRICT;
    CREATE INDEX events_by_time ON events (patient_id, at);

    ALTER TABLE messages ADD COLUMN reply TEXT;
    -- Its sender proved who they were, so the reply is for them alone.
    ALTER TABLE messages ADD COLUMN signed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE messages ADD COLUMN withdrawn_at TEXT;
    -- The post that it came in. ntfy gives it again at each connection, and a page after a lost reply.
    ALTER TABLE messages ADD COLUMN post_id TEXT;
    """,
    to_utterances,
)
