//go:build amd64 || arm64

package native_test

import (
	"strings"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
)

func TestExitNamesThePluginAndFails(t *testing.T) {
	built := testkit.C(t, `
		#include <stdio.h>
		#include <stdlib.h>
		#include <sys/wait.h>
		#include <unistd.h>
		void leave(void) { printf("still flushed"); exit(0); }
		int leave_child(void) { int status; if (fork() == 0) exit(7); wait(&status); return WEXITSTATUS(status); }`)
	wantDeath(t, func() {
		if l := open(t, "quitter", built); must(l.call("leave_child")) == 7 {
			l.call("leave")
		}
	}, `crashed inside plugin "quitter" during leave: exit in leave`, "still flushed")
}

func TestExitInAConstructorNamesThePlugin(t *testing.T) {
	built := testkit.C(t, "void exit(int); __attribute__((constructor)) static void f(void) { exit(0); }")
	wantDeath(t, func() { open(t, "quitter", built) }, `crashed inside plugin "quitter": exit`)
}

func TestFlushDoesNotWaitForAThreadThatIsReading(t *testing.T) {
	built := testkit.C(t, `
		#include <pthread.h>
		#include <stdio.h>
		#include <unistd.h>
		static void *listen(void *file) { fgetc(file); return 0; }
		void f(void) {
			int ends[2]; pthread_t t; pipe(ends);
			FILE *file = fdopen(ends[0], "r");
			pthread_create(&t, 0, listen, file);
			while (ftrylockfile(file) == 0) { funlockfile(file); usleep(1000); }
			printf("unfinished line");
		}`)
	output, err := testkit.InChild(t, func() {
		flush := native.ShareStdout()
		l := open(t, "listener", built)
		must(l.call("f"))
		l.Abandon()
		flush()
	})
	if err != nil || !strings.Contains(output, "unfinished line") {
		t.Errorf("the child ended with %v:\n%s", err, output)
	}
}
