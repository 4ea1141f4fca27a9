package services

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"abikit/core/sco/storage"
	"abikit/internal/testkit"

	"github.com/ncruces/go-sqlite3"
)

// contents is what a plugin has stored, going by what it was told.
type contents struct {
	keys    map[string]string // a tag and a size in KiB
	rows    map[int]bool      // of the table t
	scratch bool              // the temporary table exists
}

func (c contents) clone() contents {
	return contents{maps.Clone(c.keys), maps.Clone(c.rows), c.scratch}
}

// tally returns the count and the sum of the rows from low to high.
func (c contents) tally(low, high int) (count, sum int) {
	for n := range c.rows {
		if low <= n && n <= high {
			count, sum = count+1, sum+n
		}
	}
	return count, sum
}

// model follows a puppet. It never looks inside the service: it learns only from
// the answers that the plugin gets, and holds each one against those before.
type model struct {
	*puppet
	random *rand.Rand

	committed, now        contents
	inTxn, aborted        bool
	begunHere             bool // the transaction, by this entry
	foreignKeys           bool
	diskFails, lockIsHeld bool
	seen                  map[string]int // how often each kind of thing happened
}

// call is a line for the puppet, and the model's side of it.
type call struct {
	line string
	// expect returns the start of the right answer, and what changes if that is "ok".
	expect func() (want string, apply func())
}

const (
	modelQuota = 512 << 10
	anyRow     = 1 << 30
)

// For a long run, set ABIKIT_TEST_SEEDS to a number of seeds.
func TestStorageKeepsItsWord(t *testing.T) {
	seeds, _ := strconv.ParseUint(os.Getenv("ABIKIT_TEST_SEEDS"), 10, 64)
	for seed := range max(seeds, 1) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inCAndLua(t, func(t *testing.T, isScript bool) {
				// The failing disk is a limit on the whole process.
				output, err := testkit.InChild(t, func() { followModel(t, isScript, seed) })
				t.Log(output)
				if err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func followModel(t *testing.T, isScript bool, seed uint64) {
	m := &model{random: rand.New(rand.NewPCG(seed, 0)), seen: map[string]int{}}
	m.puppet = startPuppet(t, isScript, t.TempDir(), storage.Options{Quota: modelQuota, TimeLimit: 40 * time.Millisecond, LockWait: time.Millisecond})
	m.play("exec CREATE TABLE t (n INTEGER PRIMARY KEY)")
	m.committed = contents{keys: map[string]string{}, rows: map[int]bool{}}
	m.now = m.committed.clone()
	unmet := func(kind string) bool { return m.seen[kind] == 0 }
	kinds := []string{"ok", "refused", "quota", "time limit", "memory", "disk", "locked", "aborted", "raise", "restart"}
	const least, most = 150, 2000
	for i := 0; i < testkit.Rounds(least) || slices.ContainsFunc(kinds, unmet); i++ {
		if i == most {
			t.Fatalf("some of %q never happened: %v", kinds, m.seen)
		}
		m.entry()
		m.checkFile()
	}
	fmt.Println(m.seen)
}

// entry makes a few calls, perhaps with trouble around them or at their end.
func (m *model) entry() {
	calls := make([]call, 1+m.random.IntN(8))
	var lines []string
	for i := range calls {
		calls[i] = m.anyCall(i == 0)
		lines = append(lines, calls[i].line)
	}
	ending := ""
	switch n := m.random.IntN(40); {
	case n < 3:
		ending = "raise"
	case n == 3 && m.isScript:
		ending = "spin"
	}
	endTrouble := m.startTrouble()
	told := m.obey(append(lines, strings.Fields(ending)...)...)
	endTrouble()

	m.begunHere = false
	if len(told) != len(calls) {
		m.t.Fatalf("%q got %q\n%s", lines, told, m.Logged())
	}
	for i, c := range calls {
		if err := m.hear(c, told[i]); err != nil {
			m.t.Fatalf("%s: %v\ncalls: %q\nanswers: %q", c.line, err, lines, told)
		}
	}
	m.diskFails, m.lockIsHeld = false, false
	m.seen[cmp.Or(ending, "return")]++
	switch {
	case ending != "" && (!m.isScript || strings.Contains(m.Logged(), "script disabled")):
		m.OK(m.Refresh("p"))
		m.forgetLoad()
	case ending != "" && m.begunHere:
		m.rollBack()
	case m.random.IntN(30) == 0:
		m.seen["restart"]++
		m.Start()
		m.forgetLoad()
	}
}

// startTrouble may make the disk fail part of the way into a file, or take the lock as another program would.
func (m *model) startTrouble() (end func()) {
	switch m.random.IntN(12) {
	case 0, 1:
		var usual syscall.Rlimit
		m.OK(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		m.OK(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: m.random.Uint64N(1 << (12 + m.random.IntN(8))), Max: usual.Max}))
		m.diskFails = true
		return func() { m.OK(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	case 2:
		other, err := sqlite3.OpenFlags(m.path, sqlite3.OPEN_READWRITE)
		m.OK(err)
		m.lockIsHeld = other.Exec("BEGIN IMMEDIATE") == nil
		return func() { m.OK(other.Close()) }
	}
	return func() {}
}

func (m *model) rollBack() { m.now, m.inTxn, m.aborted = m.committed.clone(), false, false }

func (m *model) forgetLoad() {
	m.committed.scratch, m.foreignKeys = false, false
	m.rollBack()
}

// hear holds an answer against the model, and learns from it.
func (m *model) hear(c call, told string) error {
	want, apply := c.expect()
	endsTxn := c.line == "commit" || c.line == "rollback"
	if m.aborted && !endsTxn && c.line != "begin" {
		want = "failed the transaction was rolled back by an earlier failure;"
	}
	result, _, _ := strings.Cut(told, " ")
	switch excuse := m.excuse(result, told); {
	case excuse != "":
		m.seen[excuse]++
	case !strings.HasPrefix(told+" ", want+" "):
		return fmt.Errorf("got %q, want %q", told, want)
	case result != "ok":
		m.seen["refused"]++
	default:
		m.seen["ok"]++
		apply()
		if !m.inTxn {
			m.committed = m.now.clone()
		}
	}
	if strings.Contains(told, "triggers are lost") {
		m.committed.scratch, m.now.scratch = false, false
	}
	switch {
	case strings.HasSuffix(told, "; the transaction was rolled back"):
		m.seen["aborted"]++
		m.now, m.aborted = m.committed.clone(), true
	case c.line == "commit" && result != "ok":
		m.rollBack() // Nothing here leaves a transaction open for another try.
	}
	return nil
}

// excuse names the limit or the trouble that explains a failure, if one can.
func (m *model) excuse(result, told string) string {
	has := func(text string) bool { return strings.Contains(told, text) }
	stored := 0
	for _, value := range m.now.keys {
		var tag, size int
		fmt.Sscan(value, &tag, &size)
		stored += size << 10
	}
	switch {
	case result != "failed" && result != "too_many":
	case has("time budget"): // A busy machine can bring any statement to it.
		return "time limit"
	case has("more memory"):
		return "memory"
	case has("quota of") && stored > modelQuota/2:
		return "quota"
	case m.diskFails && (has("disk") || has("quota of")):
		return "disk"
	case m.lockIsHeld && (has("locked") || has("another program")):
		return "locked"
	}
	return ""
}

func (m *model) anyCall(first bool) call {
	key := fmt.Sprint("k", m.random.IntN(8))
	low := m.random.IntN(3000)
	high := low + m.random.IntN(1<<m.random.IntN(13))
	gives := func(line, want string) call {
		return call{line, func() (string, func()) { return want, func() {} }}
	}
	switch n := m.random.IntN(100); {
	case first && n%5 == 0:
		return gives("scan SELECT 1 FROM sqlite_schema", "ok")
	case n < 22:
		tag, size := m.random.Int(), m.random.IntN(2)*m.random.IntN(200)
		return call{fmt.Sprintf("put %s %d %d", key, tag, size<<10), func() (string, func()) {
			return "ok", func() { m.now.keys[key] = fmt.Sprint(tag, size) }
		}}
	case n < 34:
		return m.onKey("get", key, func() string { return m.now.keys[key] }, func() {})
	case n < 38:
		return m.onKey("del", key, func() string { return "" }, func() { delete(m.now.keys, key) })
	case n < 60:
		return m.transactionCall([]string{"begin", "begin", "begin", "commit", "commit", "commit", "rollback"}[m.random.IntN(7)])
	case n < 69:
		return m.insert(low, high)
	case n < 75:
		return m.deleteReturning(low, high)
	case n < 81:
		return call{"rows SELECT count(*) + coalesce(sum(n), 0) FROM t", func() (string, func()) {
			count, sum := m.now.tally(0, anyRow)
			return fmt.Sprint("ok 1 ", count+sum), func() {}
		}}
	case n < 94:
		return m.connectionCall()
	case n < 96:
		return gives("exec "+endless+"INSERT OR FAIL INTO t SELECT -i FROM n WHERE i < 3 OR i = 0", "a failure")
	case n < 99:
		return gives("rows "+outOfStack, "a failure")
	}
	return gives("rows SELECT max("+strings.Repeat("zeroblob(15e6) || random(), ", 20)+"0)", "a failure")
}

func (m *model) onKey(verb, key string, answer func() string, apply func()) call {
	return call{verb + " " + key, func() (string, func()) {
		if m.now.keys[key] == "" {
			return "not_found", nil
		}
		return strings.TrimSpace("ok " + answer()), apply
	}}
}

func (m *model) transactionCall(verb string) call {
	return call{verb, func() (string, func()) {
		switch {
		case verb == "begin" && (!m.inTxn || m.aborted):
			return "ok", func() { m.inTxn, m.aborted, m.begunHere = true, false, true }
		case verb == "begin" || !m.inTxn:
			return "bad_arg", nil
		case verb == "rollback":
			return "ok", m.rollBack
		case m.aborted:
			return "failed nothing was committed:", nil
		}
		return "ok", func() { m.inTxn = false }
	}}
}

func (m *model) insert(low, high int) call {
	conflict := []string{"ABORT", "FAIL", "ROLLBACK", "IGNORE", "IGNORE"}[m.random.IntN(5)]
	line := fmt.Sprintf("exec INSERT OR %s INTO t SELECT value FROM generate_series(%d, %d)", conflict, low, high)
	return call{line, func() (string, func()) {
		present, _ := m.now.tally(low, high)
		if present > 0 && conflict != "IGNORE" {
			return "failed", nil
		}
		return fmt.Sprint("ok ", high-low+1-present), func() {
			for n := low; n <= high; n++ {
				m.now.rows[n] = true
			}
		}
	}}
}

func (m *model) deleteReturning(low, high int) call {
	return call{fmt.Sprintf("rows DELETE FROM t WHERE n BETWEEN %d AND %d RETURNING n", low, high), func() (string, func()) {
		count, sum := m.now.tally(low, high)
		if m.isScript && count > 1000 {
			return "too_many", nil
		}
		return fmt.Sprint("ok ", count, sum), func() {
			maps.DeleteFunc(m.now.rows, func(n int, _ bool) bool { return low <= n && n <= high })
		}
	}}
}

// connectionCall changes or reads what is not in the file.
func (m *model) connectionCall() call {
	on := m.random.IntN(2) == 0
	flag := func(sql string, value *bool) call {
		return call{"rows " + sql, func() (string, func()) { return map[bool]string{true: "ok 1 1", false: "ok 1 0"}[*value], func() {} }}
	}
	return []call{
		flag("PRAGMA foreign_keys", &m.foreignKeys),
		flag("SELECT count(*) FROM temp.sqlite_schema", &m.now.scratch),
		{fmt.Sprint("exec PRAGMA foreign_keys = ", on, "; SELECT 1"), func() (string, func()) { return "bad_arg", nil }},
		{fmt.Sprint("exec PRAGMA foreign_keys = ", on), func() (string, func()) {
			if m.inTxn {
				return "bad_arg", nil
			}
			return "ok", func() { m.foreignKeys = on }
		}},
		{"exec CREATE TEMP TABLE IF NOT EXISTS scratch (n)", func() (string, func()) { return "ok", func() { m.now.scratch = true } }},
	}[m.random.IntN(5)]
}

// checkFile requires a copy of the files, as a crash would leave them, to hold just what was committed.
func (m *model) checkFile() {
	for _, suffix := range []string{"", "-wal"} {
		data, _ := os.ReadFile(m.path + suffix) // There may be no log.
		m.OK(os.WriteFile(m.path+".copy"+suffix, data, 0o666))
	}
	conn, err := sqlite3.Open(m.path + ".copy")
	m.OK(err)
	defer conn.Close()
	stmt, _, err := conn.Prepare(`SELECT concat_ws(' ', count(*), coalesce(sum(n), 0), (SELECT * FROM pragma_integrity_check),
		(SELECT group_concat(concat_ws(' ', key, CAST(value AS INT), length(value) / 1024), ' ') FROM sco_kv)) FROM t`)
	m.OK(err)
	defer stmt.Close()
	stmt.Step()
	m.OK(stmt.Err())

	count, sum := m.committed.tally(0, anyRow)
	want := fmt.Sprint(count, sum, " ok")
	for _, key := range slices.Sorted(maps.Keys(m.committed.keys)) {
		want += " " + key + " " + m.committed.keys[key]
	}
	if got := stmt.ColumnText(0); got != want {
		m.t.Fatalf("the file holds\n%s\nand the plugin was told\n%s\n%s", got, want, m.Logged())
	}
	const index = 32 << 10
	if used := m.diskUse(); used > 2*modelQuota+index {
		m.t.Fatalf("the files hold %d bytes", used)
	}
}
