package ru

import "testing"

func TestTextFromTheGameIsCutAtANULAndStillDelivered(t *testing.T) {
	r := start(t, `
		static void line(void *user, const char *text) { SAY("line %s", text); }
		static void cvar(void *user, const char *name, const char *value) { SAY("cvar %s", value); }
		COMMAND(ask) { CALL(cvar_query, "x", cvar, NULL); }
		static int load(void) { return !CALL(subscribe_log_line, line, NULL) || !CALL(register_console_command, "ask", ask, NULL); }`)
	r.run("ask")
	r.take()
	r.LogLine("one\x00two")
	r.ConsoleOutput("x = three\x00four")
	r.Frame(true)
	r.expect("a: line one", "a: cvar three")
}
