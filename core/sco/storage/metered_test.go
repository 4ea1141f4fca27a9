package storage_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"abikit/core/sco/storage"
	"abikit/sdk/go/scoapi"

	"github.com/ncruces/go-sqlite3"
)

// agreeWithSQLite requires an expression to give what it does with SQLite's own functions.
func (c *client) agreeWithSQLite(stock *sqlite3.Conn, expression string) {
	c.t.Helper()
	sql := fmt.Sprintf("SELECT typeof(v) || hex(v) FROM (SELECT %s AS v)", expression)
	stmt, _, err := stock.Prepare(sql)
	c.host.OK(err)
	defer stmt.Close()
	if stmt.Step() {
		c.selects(stmt.ColumnText(0), sql)
	} else {
		c.gives(c.try(sql), scoapi.Failed, strings.TrimPrefix(stmt.Err().Error(), "sqlite3: SQL logic error: "))
	}
}

func openStock(c *client) *sqlite3.Conn {
	stock, err := sqlite3.Open(":memory:")
	c.host.OK(err)
	c.t.Cleanup(func() { stock.Close() })
	return stock
}

func TestMeteredFunctionsAgreeWithSQLite(t *testing.T) {
	c := fresh(t)
	stock, random := openStock(c), rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	operand := func(letters []string) string {
		var text string
		for range random.IntN(7) {
			text += pick(letters...)
		}
		switch random.IntN(24) {
		case 0:
			return pick("NULL", "1", "11", "1.5")
		case 1:
			return fmt.Sprintf("x'%x'", text)
		}
		return fmt.Sprintf("CAST(x'%x' AS TEXT)", text)
	}
	plain := strings.Split("a a a b A é É € 1 \x00", " ")
	for _, form := range []struct{ text, letters string }{
		{"instr($, #)", ""}, {"replace($, #, $)", ""}, {"trim($, $)", ""}, {"ltrim($, $)", ""}, {"rtrim($, $)", ""},
		{"$ LIKE $", "% % % % % _ _ @ `"}, {"$ LIKE $ ESCAPE #", "% % % % % _ _"},
		{"$ GLOB $", "* * * * * ? ? [ ] -"}, {"# GLOB '[' || $ || ']'", "^ ^ - - - ] ]"},
	} {
		letters := append(strings.Fields(form.letters), plain...)
		for range 1500 {
			expression := strings.Replace(form.text, "#", "substr("+operand(letters)+", 1, "+pick("1", "1", "2")+")", 1)
			for strings.Contains(expression, "$") {
				expression = strings.Replace(expression, "$", operand(letters), 1)
			}
			c.agreeWithSQLite(stock, expression)
		}
	}
}

func TestPricedFunctionsAgreeWithSQLite(t *testing.T) {
	c := fresh(t)
	stock := openStock(c)
	for _, expression := range []string{
		`json_array(json_patch('{"a":1,"b":2}', '{"b":null,"c":{"d":1.50}}'))`, `jsonb_patch(jsonb('{"a":1}'), '{"b":2}')`,
		`json_patch('{}', NULL)`, `json_patch('{', '{}')`, `json_patch('{}', json_object('long', hex(zeroblob(500000)))) ->> 'x'`,
		`unhex('01-02', '-')`, `unhex('', '-')`, `unhex('0x', '-')`, `'abc' REGEXP '^a.{2}$'`, `regexpi('B', 'abc')`, `'a' REGEXP '('`,
		`decimal_mul('1.25', 8)`, `decimal_pow2(-3)`, `'10' > '9.5' COLLATE decimal`,
	} {
		c.agreeWithSQLite(stock, expression)
	}
}

func TestReplacedFunctionsWorkInASchema(t *testing.T) {
	c := fresh(t)
	c.run(`CREATE TABLE t (name CHECK (name NOT GLOB '*[0-9]*'), merged AS (json_patch('{}', json_object('n', name))))`,
		`CREATE UNIQUE INDEX i ON t (replace(name, '-', '')) WHERE name LIKE 'a%'`, `INSERT INTO t VALUES ('a-b')`)
	c.gives(c.try(`INSERT INTO t VALUES ('ab')`), scoapi.Failed, "UNIQUE")
	c.gives(c.try(`INSERT INTO t VALUES ('b2')`), scoapi.Failed, "CHECK")
	c.selects(`a-b,{"n":"a-b"}`, "SELECT * FROM t")
}

// Each is a single operation of SQLite's that would take from minutes to days.
func TestOperationsThatNeverPollAreStopped(t *testing.T) {
	const (
		long   = `printf('%.*c', 8000000, 'a')`
		half   = `printf('%.*c', 4000000, 'a') || 'b'`
		object = `('{' || replace(printf('%.*c', 500000, 'a'), 'a', '"a":1,') || '"b":1}')`
	)
	c := connect(t, t.TempDir(), storage.Options{TimeLimit: 200 * time.Millisecond})
	c.run("CREATE TABLE t (n)", "CREATE TEMP TABLE scratch AS SELECT 'kept'", "PRAGMA foreign_keys = ON")
	for _, slow := range []string{
		"instr(" + long + ", " + half + ")", "replace(" + long + ", " + half + ", '')",
		long + " LIKE '%' || " + half, long + " LIKE '%' || " + half + " ESCAPE '!'",
		long + " GLOB '*' || " + half, long + " GLOB '*[^' || " + half + " || ']'",
		"trim(" + long + ", upper(" + half + ") || 'a')", "ltrim(" + long + ", upper(" + half + ") || 'a')", "rtrim(" + long + ", upper(" + half + ") || 'a')",
		"unhex(printf('%.*c', 8000000, '-'), " + half + " || '-')", long + " REGEXP '(a?){200}b'", "regexpi('(a?){200}b', " + long + ")",
		"json_patch(" + object + ", replace(" + object + ", 'a', 'c'))", "jsonb_patch(" + object + ", replace(" + object + ", 'a', 'c'))",
		"decimal_mul('1e999999', '1e999999')", "decimal_pow2(20000)",
		"(SELECT max(x) FROM (SELECT '1e999999' || (value % 10) AS x FROM generate_series(1, 20000) ORDER BY x COLLATE decimal LIMIT -1 OFFSET 1))",
	} {
		if err := c.try("INSERT INTO t VALUES (1), (" + slow + ")"); err == nil {
			t.Fatalf("%s ran to its end", slow)
		} else {
			c.gives(err, scoapi.Failed, "time budget")
		}
	}
	c.selects("0,kept,1", "SELECT (SELECT count(*) FROM t), * FROM scratch, pragma_foreign_keys")
}

// SQLite does not look at the clock between operations that are not in a loop.
func TestLongProgramHasSmallerValues(t *testing.T) {
	c := fresh(t)
	straight := "INSERT INTO t VALUES (0)" + strings.Repeat(", (length(hex(randomblob(?1))))", 20_000)
	c.run("CREATE TABLE t (n)")
	c.gives(c.try(straight, scoapi.SQLValue{Type: scoapi.SQLInt, I: 8_000_000}), scoapi.TooMany, "would be over")
	c.ok(c.Put("k", make([]byte, scoapi.StorageMaxValue)))
	c.selects("16000000", "SELECT length(hex(randomblob(8000000)))")
}

func TestManyCallsHaveSmallerValues(t *testing.T) {
	c := fresh(t)
	short := strings.Repeat("abs(", 20) + "?1" + strings.Repeat(")", 20)
	sql := "SELECT length(randomblob(?1))" + strings.Repeat(", "+short, 75)
	c.gives(c.try(sql, scoapi.SQLValue{Type: scoapi.SQLInt, I: 12_000_000}), scoapi.TooMany, "would be over")
	c.ok(c.try(sql, scoapi.SQLValue{Type: scoapi.SQLInt, I: 10_000_000}))
}

// The second step has between 1,000 and 2,000 operations, so SQLite looks at the clock just once in it.
func TestLaterStepWithCallsIsTimedFromItsStart(t *testing.T) {
	c := connect(t, t.TempDir(), storage.Options{TimeLimit: time.Millisecond})
	cursor := c.open(`SELECT (SELECT sum(length(randomblob(value + 200000))) FROM generate_series(1, n))
		FROM (SELECT 1 AS n UNION ALL SELECT 200)`)
	c.ok(c.Step(cursor))
	c.gives(c.Step(cursor), scoapi.Failed, "time budget")
}
