CREATE TABLE version (number integer NOT NULL);

-- Whatever holds a user's or a model's words is bytea: text and jsonb cannot hold NUL.
CREATE TABLE runs (
    id text PRIMARY KEY,
    summary bytea NOT NULL,
    length integer NOT NULL,
    notes integer NOT NULL DEFAULT 0,
    -- The process that has the run, and the fencing token that each of its writes must show.
    holder bigint,
    token uuid NOT NULL,
    -- The journal's length when a worker was last done with it. NULL if it was never queued.
    settled integer,
    -- So the statement that records an answer also makes the run due, and no crash can part them.
    due boolean GENERATED ALWAYS AS (coalesce(length > settled, false)) STORED,
    -- What the next worker is to change, and why the last one could not go on.
    options bytea,
    problem bytea
);

CREATE INDEX runs_due ON runs (id) WHERE due;

CREATE TABLE lines (
    run text REFERENCES runs ON DELETE CASCADE,
    number integer,
    line bytea NOT NULL,
    PRIMARY KEY (run, number)
);

CREATE TABLE notes (
    run text REFERENCES runs ON DELETE CASCADE,
    number integer,
    key uuid NOT NULL UNIQUE,
    line bytea NOT NULL,
    PRIMARY KEY (run, number)
);

-- Each process holds an advisory lock on its own number for as long as it is connected.
CREATE FUNCTION is_alive(holder bigint) RETURNS boolean LANGUAGE sql AS $$
    SELECT holder IS NOT NULL AND EXISTS (
        SELECT FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1
            AND (classid::bigint << 32 | objid::bigint) = holder
    )
$$;
