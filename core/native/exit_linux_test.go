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

func TestExitsThatRunNoHandlersNameThePlugin(t *testing.T) {
	for _, exit := range []string{"_exit", "_Exit", "quick_exit"} {
		built := testkit.C(t, "#define EXIT "+exit+`
			#include <pthread.h>
			#include <signal.h>
			#include <stdlib.h>
			#include <sys/wait.h>
			#include <unistd.h>
			void leave(void) { EXIT(0); }
			static void *work(void *unused) { sigset_t all; sigfillset(&all); pthread_sigmask(SIG_BLOCK, &all, 0); EXIT(0); }
			void leave_on_thread(void) { pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0); }
			static void handle(int unused) { EXIT(0); }
			void leave_in_handler(void) { signal(SIGABRT, handle); }
			void fail(void) { abort(); }
			int leave_child(void) { int status; if (fork() == 0) EXIT(7); wait(&status); return WEXITSTATUS(status); }`)
		for callbacks, culprit := range map[string]string{"leave": "leave", "leave_on_thread": "work", "leave_in_handler fail": "handle"} {
			t.Run(exit+"_in_"+culprit, func(t *testing.T) {
				wantDeath(t, func() {
					if l := open(t, "quitter", built); l.get("leave_child") == 7 {
						for name := range strings.FieldsSeq(callbacks) {
							l.call(name)
						}
					}
				}, `crashed inside plugin "quitter"`, "exit in "+culprit, native.CalledExit)
			})
		}
	}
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
