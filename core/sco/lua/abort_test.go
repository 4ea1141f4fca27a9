// Under Wine, SQLite runs on Go's heap, where it cannot be stopped by force.
//go:build !sqlite3_dotlk

package lua_test

import "testing"

func TestSQLThatNeverPollsIsStopped(t *testing.T) {
	wantStoppedSQL(t, `SELECT instr(printf('%.*c', 4000000, 'a'), printf('%.*c', 2000000, 'a') || 'b')`)
}
