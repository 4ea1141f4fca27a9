package storage

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// pricedFunction is a rare function that can be slow. Its call is passed on to
// SQLite's original, unless the worst case for its arguments is past the time limit.
type pricedFunction struct {
	name    string
	args    int
	price   string // SQL for that worst case, in nanoseconds
	subtype uint   // of the result
}

const (
	// Each member of the patch is looked for among those of both.
	patchPrice = `iif(octet_length(?1) + octet_length(?2) < 10000, 0,
		(octet_length(?1) + octet_length(?2)) * (SELECT count(key) FROM json_tree(?2)))`

	// Each character may compare all states with one another. SQLite allows about half
	// of maxRegexp, and without a repeat a pattern has at most two for each byte.
	regexpPrice = `octet_length(?2) * pow(iif(instr(?1, '{'), 1100, 2 * octet_length(?1)), 2) / 3`
	maxRegexp   = 2000
)

var pricedFunctions = []pricedFunction{
	{name: "json_patch", args: 2, price: patchPrice, subtype: 'J'},
	{name: "jsonb_patch", args: 2, price: patchPrice},
	{name: "unhex", args: 2, price: `2 * octet_length(?1) * octet_length(?2)`},
	{name: "regexp", args: 2, price: regexpPrice},
	{name: "regexpi", args: 2, price: regexpPrice},
	{name: "decimal_mul", args: 2, price: `2 * length(decimal(?1)) * length(decimal(?2))`},
	{name: "decimal_pow2", args: 1, price: `7 * pow(?1, 2)`},
}

func (db *database) priceFunctions() (err error) {
	for _, f := range pricedFunctions {
		params := []string{"?1", "?2"}[:f.args]
		sql := fmt.Sprintf("SELECT iif(slow, NULL, %s(%s)), slow FROM (SELECT %s > %d AS slow)",
			f.name, strings.Join(params, ", "), f.price, db.opts.TimeLimit)
		flags := pure
		if f.subtype != 0 {
			flags |= sqlite3.RESULT_SUBTYPE
		}
		err = errors.Join(err, db.replaceFunction(f.name, f.args, flags, func(ctx sqlite3.Context, args ...sqlite3.Value) {
			ctx.ResultError(db.passOn(f, sql, ctx, args))
		}))
	}
	return errors.Join(err, db.conn.CreateCollation("decimal", db.compareDecimals))
}

func (db *database) passOn(f pricedFunction, sql string, ctx sqlite3.Context, args []sqlite3.Value) error {
	params := make([]value, len(args))
	for i, arg := range args {
		params[i] = argumentValue(arg)
	}
	row, err := db.originals.row(sql, params, &db.clock)
	if err != nil {
		return err
	}
	if row.ColumnBool(1) {
		return fmt.Errorf("%s could take longer than the time budget of %v with arguments this large", f.name, db.opts.TimeLimit)
	}
	var result value
	readColumn(&result, row, 0)
	setResult(ctx, result)
	if f.subtype != 0 {
		ctx.ResultSubtype(f.subtype)
	}
	return nil
}

// compareDecimals is the collation of that name. A short number can stand for
// millions of digits, and a whole sort is one operation. It cannot fail, so it
// marks the clock, and what the statement then does is thrown away.
func (db *database) compareDecimals(a, b []byte) int {
	if db.clock.overdue {
		return 0
	}
	row, err := db.originals.row("SELECT decimal_cmp(?, ?)", []value{text(string(a)), text(string(b))}, &db.clock)
	if err != nil {
		db.clock.overdue = true
		return 0
	}
	return row.ColumnInt(0)
}

// originals is a connection to an empty database, where SQLite's functions are still
// its own. It is opened on first use.
type originals struct {
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
}

// row returns a statement that stands on its only row until its next use.
func (s *originals) row(sql string, params []value, clock *clock) (stmt *sqlite3.Stmt, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.close()
			err = fmt.Errorf("the function needs more memory than SQLite has (%v)", cause)
		}
	}()
	if !clock.spend(workPerPoll) {
		return nil, sqlite3.INTERRUPT
	}
	if s.conn == nil {
		s.conn, err = sqlite3.Open(":memory:")
		if err != nil {
			return nil, err
		}
		s.statements = map[string]*sqlite3.Stmt{}
		s.conn.SetInterrupt(clock)
		s.conn.Limit(sqlite3.LIMIT_LENGTH, maxDatum)
		s.conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, maxRegexp)
	}
	if s.statements[sql] == nil {
		s.statements[sql], _, err = s.conn.Prepare(sql)
		if err != nil {
			return nil, err
		}
	}
	stmt = s.statements[sql]
	_ = stmt.Reset() // only repeats the last step's error
	if err := bind(stmt, params); err != nil {
		return nil, err
	}
	stmt.Step()
	return stmt, stmt.Err()
}

func (s *originals) close() {
	closeConn(s.conn)
	*s = originals{}
}
