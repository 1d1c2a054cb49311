-- +goose Up

-- The calls of each token's draft, in order. A draft gives no authority, so it
-- is not evidence and is not audited.
CREATE TABLE drafts (
	token TEXT    NOT NULL,
	seq   INTEGER NOT NULL,
	entry BLOB    NOT NULL,
	PRIMARY KEY (token, seq)
) STRICT;
