package storage

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// authorizer keeps a plugin's SQL to its own tables, for one call.
type authorizer struct {
	on             bool   // the statement at hand is the plugin's, not the host's
	denied         string // why it was refused
	sawForeignKeys bool   // it is that pragma
	calls          int    // of functions, as written in it and in its views and triggers
}

var allowedPragmas = []string{
	"application_id", "data_version", "foreign_key_check", "foreign_key_list", "foreign_keys",
	"freelist_count", "index_info", "index_list", "index_xinfo", "integrity_check", "page_count",
	"page_size", "quick_check", "table_info", "table_list", "table_xinfo", "user_version",
}

func (db *database) authorize(action sqlite3.AuthorizerActionCode, first, second, schema, _ string) sqlite3.AuthorizerReturnCode {
	a := &db.authorizer
	if !a.on {
		return sqlite3.AUTH_OK
	}
	why := forbidden(action, first, second)
	switch {
	case action == sqlite3.AUTH_FUNCTION:
		a.calls++
	case action == sqlite3.AUTH_INSERT && schema == "temp":
		db.hasTemp = true
	case action == sqlite3.AUTH_PRAGMA && strings.EqualFold(first, "foreign_keys"):
		a.sawForeignKeys = true
		if second != "" && db.txn == open {
			why = "setting PRAGMA foreign_keys is not allowed inside a transaction, where it has no effect"
		}
	}
	if why != "" {
		a.denied = why
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

// forbidden returns why a plugin may not do action, or nothing if it may.
func forbidden(action sqlite3.AuthorizerActionCode, first, second string) string {
	switch action {
	case sqlite3.AUTH_ATTACH, sqlite3.AUTH_DETACH:
		return "ATTACH and DETACH are not authorized: a plugin has one database"
	case sqlite3.AUTH_TRANSACTION, sqlite3.AUTH_SAVEPOINT:
		return "transaction statements are not allowed: call begin, commit and rollback"
	case sqlite3.AUTH_CREATE_VTABLE, sqlite3.AUTH_DROP_VTABLE:
		return "virtual tables are not allowed"
	case sqlite3.AUTH_PRAGMA:
		name := strings.ToLower(first)
		if !slices.Contains(allowedPragmas, name) {
			return fmt.Sprintf("PRAGMA %s is not allowed", name)
		}
		if name == "page_size" && second != "" {
			return "setting PRAGMA page_size is not allowed"
		}
	case sqlite3.AUTH_ALTER_TABLE:
		return reserved(second)
	case sqlite3.AUTH_REINDEX,
		sqlite3.AUTH_CREATE_TABLE, sqlite3.AUTH_CREATE_TEMP_TABLE, sqlite3.AUTH_DROP_TABLE, sqlite3.AUTH_DROP_TEMP_TABLE,
		sqlite3.AUTH_CREATE_VIEW, sqlite3.AUTH_CREATE_TEMP_VIEW, sqlite3.AUTH_DROP_VIEW, sqlite3.AUTH_DROP_TEMP_VIEW,
		sqlite3.AUTH_CREATE_INDEX, sqlite3.AUTH_CREATE_TEMP_INDEX, sqlite3.AUTH_DROP_INDEX, sqlite3.AUTH_DROP_TEMP_INDEX,
		sqlite3.AUTH_CREATE_TRIGGER, sqlite3.AUTH_CREATE_TEMP_TRIGGER, sqlite3.AUTH_DROP_TRIGGER, sqlite3.AUTH_DROP_TEMP_TRIGGER:
		return reserved(first, second)
	}
	return ""
}

func reserved(names ...string) string {
	const prefix = "sco_"
	for _, name := range names {
		if len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
			return fmt.Sprintf("changing '%s' is not allowed: names that start with %s belong to the host", name, prefix)
		}
	}
	return ""
}

// vetText refuses what the authorizer is not told while a statement compiles:
// VACUUM, the new name of a table, and the table that REINDEX names.
func vetText(sql string) error {
	verb := strings.ToUpper(firstToken(sql))
	if verb == "VACUUM" {
		return badArg("VACUUM is not allowed")
	}
	if verb != "ALTER" && verb != "REINDEX" {
		return nil
	}
	var last [3]string
	for token := range tokens(sql) {
		last = [3]string{last[1], last[2], token}
	}
	renames := strings.EqualFold(last[0], "RENAME") && strings.EqualFold(last[1], "TO")
	why := reserved(strings.Trim(last[2], "\"'`[]"))
	if why != "" && (renames || verb == "REINDEX") {
		return badArg("%s", why)
	}
	return nil
}

func firstToken(sql string) string {
	for token := range tokens(sql) {
		return token
	}
	return ""
}

// tokens yields the words, quoted names and signs of sql, leaving out space,
// comments and semicolons.
func tokens(sql string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for sql != "" {
			n, blank := scan(sql)
			if !blank && !yield(sql[:n]) {
				return
			}
			sql = sql[n:]
		}
	}
}

// scan returns the length of the token that sql starts with.
func scan(sql string) (n int, blank bool) {
	through := func(start int, closer string) int {
		if i := strings.Index(sql[start:], closer); i >= 0 {
			return start + i + len(closer)
		}
		return len(sql)
	}
	switch c := sql[0]; {
	case strings.IndexByte(" \t\n\f\r;", c) >= 0:
		return 1, true
	case strings.HasPrefix(sql, "\ufeff"):
		return len("\ufeff"), true
	case strings.HasPrefix(sql, "--"):
		return through(2, "\n"), true
	case strings.HasPrefix(sql, "/*"):
		return through(2, "*/"), true
	case c == '[':
		return through(1, "]"), false
	case c == '"' || c == '\'' || c == '`':
		for n = through(1, sql[:1]); n < len(sql) && sql[n] == c; {
			n = through(n+1, sql[:1])
		}
		return n, false
	}
	for n < len(sql) && inWord(sql[n]) {
		n++
	}
	return max(n, 1), false
}

func inWord(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
