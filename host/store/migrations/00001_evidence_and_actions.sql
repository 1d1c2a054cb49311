-- +goose Up

-- The evidence log is the only source of truth. The other tables index it.
CREATE TABLE log (
	n       INTEGER PRIMARY KEY,
	at      INTEGER NOT NULL, -- Unix microseconds
	kind    TEXT    NOT NULL,
	subject TEXT    NOT NULL, -- an action's id, a setting's name, or empty
	prev    INTEGER NOT NULL, -- the subject's previous record, or -1
	seal    BLOB    NOT NULL, -- digest of the action's row as this record left it
	digest  BLOB    NOT NULL, -- SHA-256 of salt and payload
	hashes  BLOB    NOT NULL, -- the Merkle nodes that this record completes
	salt    BLOB,             -- salt and payload are NULL once pruned
	payload BLOB
) STRICT;

-- The latest record of each setting: tokens, grants, the configuration.
CREATE TABLE settings (
	subject TEXT PRIMARY KEY,
	record  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE actions (
	first      INTEGER PRIMARY KEY, -- the action's first and latest records
	record     INTEGER NOT NULL,
	id         TEXT    NOT NULL UNIQUE,
	key        TEXT    NOT NULL,
	capability TEXT    NOT NULL,
	requester  TEXT    NOT NULL,
	owner      TEXT    NOT NULL,
	channel    TEXT    NOT NULL,
	state      TEXT    NOT NULL,
	outcome    TEXT    NOT NULL,
	reviews    TEXT    NOT NULL, -- ids, one a line
	targets    TEXT    NOT NULL, -- one a line
	opened     INTEGER NOT NULL,
	updated    INTEGER NOT NULL,
	expires    INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX actions_by_key ON actions (requester, key) WHERE key <> '';
CREATE INDEX open_actions ON actions (first) WHERE outcome = '';
CREATE INDEX unknown_outcomes ON actions (first) WHERE outcome = 'unknown';

CREATE TABLE reviews (
	id     TEXT PRIMARY KEY,
	action TEXT NOT NULL
) STRICT, WITHOUT ROWID;
