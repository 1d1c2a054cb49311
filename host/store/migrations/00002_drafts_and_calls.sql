-- +goose Up

-- The calls of each token's draft, in order. A draft gives no authority, so it
-- is not evidence and is not audited.
CREATE TABLE drafts (
	token TEXT    NOT NULL,
	seq   INTEGER NOT NULL,
	entry BLOB    NOT NULL,
	PRIMARY KEY (token, seq)
) STRICT;

-- The MCP calls whose result has not reached their agent, so that a retry joins
-- its action. They are not evidence either.
CREATE TABLE undelivered_calls (
	key    TEXT PRIMARY KEY, -- the idempotency key of the call's action
	digest TEXT    NOT NULL, -- of the caller, the tool and the arguments
	action TEXT    NOT NULL, -- empty until it is known
	made   INTEGER NOT NULL  -- Unix microseconds
) STRICT, WITHOUT ROWID;
