package csystem

import (
	"fmt"
	"strings"
	"testing"

	"abikit/internal/compilers"
	"abikit/internal/spec"
	"abikit/internal/testkit"
)

// TestFactsAgreeWithCompilers holds the tables against this machine's compilers. Those may be
// of other releases than the tables', so it asks only what a release cannot change
// without breaking its own ABI.
func TestFactsAgreeWithCompilers(t *testing.T) {
	const everywhere = "limits.h stdint.h errno.h fcntl.h signal.h setjmp.h stdio.h time.h sys/types.h sys/stat.h "
	for _, target := range spec.Targets {
		t.Run(target.Name, func(t *testing.T) {
			testkit.Need(t, compilers.Program(target))
			headers := everywhere + "pthread.h poll.h sys/epoll.h sys/socket.h netinet/in.h"
			types := "uid_t socklen_t pthread_t pthread_mutex_t pthread_cond_t sigset_t struct.epoll_event struct.pollfd"
			if target.Windows() {
				headers, types = everywhere+"winsock2.h windows.h ws2tcpip.h", "DWORD WORD BOOL HANDLE SOCKET socklen_t GUID CRITICAL_SECTION OVERLAPPED"
			}
			scope, source := Scope{Target: target}, ""
			for header := range strings.FieldsSeq(headers) {
				scope.Include(header)
				source += "#include <" + header + ">\n"
			}
			source += typeProbes(t, target, types+" pid_t mode_t dev_t clock_t jmp_buf fpos_t struct.stat struct.timespec struct.tm struct.sockaddr_in6")
			source += macroProbes(t, &scope)
			for _, header := range []string{"sys/epoll.h", "windows.h", "unistd.h", "dlfcn.h"} {
				source += fmt.Sprintf("#if __has_include(<%s>) == %d\n#error %[1]s\n#endif\n", header, map[bool]int{true: 1}[scope.Has(header) == Missing])
			}
			if out, err := compilers.Command(target, source, "-fsyntax-only").CombinedOutput(); err != nil {
				t.Errorf("%v\n%.3000s", err, out)
			}
		})
	}
}

func typeProbes(t *testing.T, target *spec.Target, names string) (source string) {
	for name := range strings.FieldsSeq(names) {
		name = strings.ReplaceAll(name, ".", " ")
		fact, ok := TypeNamed(target, name)
		switch {
		case !ok:
			t.Errorf("%s is not in the table", name)
		case fact.Same != "":
			source += fmt.Sprintf("_Static_assert(__builtin_types_compatible_p(%s, %s), %[1]q);\n", name, fact.Same)
		default:
			source += fmt.Sprintf("_Static_assert(sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d, %[1]q);\n", name, fact.Size, fact.Align)
		}
	}
	return source
}

// macroProbes covers each macro of the settled families that both the table and the compiler have.
func macroProbes(t *testing.T, scope *Scope) string {
	var source strings.Builder
	for _, family := range strings.Fields("E SIGA SIGI SIGT O_R O_W O_C S_IF SEEK_ INT UINT LONG_ SIZE_ POLL SOCK_ AF_INET __SIZEOF_") {
		for line := range strings.Lines(string(tableOf(scope.Target))) {
			name, _, _ := strings.Cut(line, "\t")
			if !strings.HasPrefix(name, family) || family == "E" && strings.Contains(name, "_") {
				continue
			}
			if m := scope.Macro(name); m.Valued {
				fmt.Fprintf(&source, "#ifdef %s\n_Static_assert((unsigned long long)(%[1]s) == %dULL, %[1]q);\n#endif\n", name, uint64(m.Value))
			}
		}
	}
	for _, name := range strings.Fields("EAGAIN O_CLOEXEC SIGUSR1 EPOLLIN __GLIBC__ __linux__ __aarch64__ __x86_64__ _WIN64 __MINGW32__ __APPLE__ MAX_PATH") {
		fmt.Fprintf(&source, "#if defined(%s) != %d\n#error %[1]s\n#endif\n", name, map[bool]int{true: 1}[scope.Macro(name).Defined])
	}
	if n := strings.Count(source.String(), "_Static_assert"); n < 100 {
		t.Errorf("only %d values are checked", n)
	}
	return source.String()
}
