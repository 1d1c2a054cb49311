package zeus

import (
	"context"
	"database/sql"

	"github.com/ancientos/ancient/host/store"
)

// Walk calls visit for each stored record in order, with the hashes stored beside
// it. It checks nothing. The record is reused, though not its byte slices.
func Walk(ctx context.Context, from store.Reader, visit func(r *Record, hashes []byte) error) error {
	var record Record
	var hashes []byte
	return store.Each(from, func(row *sql.Rows) error {
		if err := record.Scan(row, &hashes); err != nil {
			return err
		}
		if err := visit(&record, hashes); err != nil {
			return err
		}
		return ctx.Err()
	}, "SELECT "+Columns+", hashes FROM log ORDER BY n")
}

// Chain returns the records of one subject, oldest first, up to record last.
func Chain(from store.Reader, last int64) ([]Record, error) {
	var chain []Record
	err := store.Each(from, func(row *sql.Rows) error {
		chain = append(chain, Record{})
		record := &chain[len(chain)-1]
		if err := record.Scan(row); err != nil {
			return err
		}
		return record.CheckPayload()
	}, `WITH RECURSIVE chain(n) AS (SELECT ? UNION SELECT prev FROM log JOIN chain USING (n))
	    SELECT `+Columns+` FROM chain JOIN log USING (n) ORDER BY n`, last)
	return chain, err
}
