package cheader

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"
)

// The stand-ins hold what API headers take from the system's. They leave out
// the types that package spec knows as scalars, which need no declaration.
//
//go:embed system
var system embed.FS

// standIns maps each file in system/ to the headers that it stands in for.
// Those under "" offer nothing that a declaration could use.
var standIns = map[string]string{
	"stdint.h":  "stdint.h inttypes.h",
	"stddef.h":  "stddef.h stdlib.h string.h wchar.h uchar.h",
	"stdbool.h": "stdbool.h",
	"limits.h":  "limits.h float.h sys/param.h",
	"stdio.h":   "stdio.h",
	"posix.h": "sys/types.h sys/stat.h sys/time.h sys/select.h sys/uio.h sys/cdefs.h sys/mman.h " +
		"time.h unistd.h fcntl.h signal.h dirent.h poll.h endian.h features.h",
	"pthread.h":  "pthread.h semaphore.h",
	"socket.h":   "abikit/socket.h", // what the next two share
	"netinet.h":  "sys/socket.h netinet/in.h netinet/tcp.h arpa/inet.h netdb.h",
	"winsock.h":  "winsock2.h ws2tcpip.h",
	"linux.h":    "linux/types.h asm/types.h",
	"windows.h":  "windows.h Windows.h windef.h basetsd.h BaseTsd.h wtypes.h unknwn.h",
	"pshpack1.h": "pshpack1.h",
	"pshpack2.h": "pshpack2.h",
	"pshpack4.h": "pshpack4.h",
	"pshpack8.h": "pshpack8.h",
	"poppack.h":  "poppack.h",
	"": "assert.h complex.h ctype.h errno.h fenv.h iso646.h locale.h math.h setjmp.h stdalign.h stdarg.h stdatomic.h " +
		"stdnoreturn.h tgmath.h threads.h wctype.h alloca.h byteswap.h dlfcn.h malloc.h memory.h sched.h pwd.h " +
		"strings.h sys/ioctl.h sys/wait.h termios.h direct.h intrin.h io.h process.h tchar.h " +
		"emmintrin.h immintrin.h xmmintrin.h x86intrin.h arm_neon.h",
}

func standIn(name string) (text string, ok bool) {
	for file, headers := range standIns {
		if slices.Contains(strings.Fields(headers), name) {
			data, _ := system.ReadFile("system/" + file)
			return string(data), true
		}
	}
	return "", false
}

// commonMacros make the reader pass for GCC 12 in its C17 dialect.
const commonMacros = "ABIKIT_DECLARATIONS_ONLY __STDC__ __STDC_HOSTED__ __STDC_VERSION__=201710L " +
	"__GNUC__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __GNUC_STDC_INLINE__ __CHAR_BIT__=8 " +
	"__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 " +
	"__SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG_LONG__=8 __SIZEOF_POINTER__=8 __SIZEOF_SIZE_T__=8 __SIZEOF_INT128__=16 " +
	"__INT_MAX__=0x7fffffff __SIZE_TYPE__=size_t __PTRDIFF_TYPE__=ptrdiff_t __WCHAR_TYPE__=wchar_t " +
	"__INTPTR_TYPE__=intptr_t __UINTPTR_TYPE__=uintptr_t __builtin_va_list=va_list __gnuc_va_list=va_list"

const (
	linuxMacros = "__linux__ __linux __gnu_linux__ __unix__ __unix __ELF__ __LP64__ _LP64 " +
		"__SIZEOF_LONG__=8 __SIZEOF_WCHAR_T__=4 __LONG_MAX__=0x7fffffffffffffffL "
	amd64Macros = "__x86_64__ __x86_64 __amd64__ __amd64 __SSE__ __SSE2__ "
)

var targetMacros = map[*spec.Target]string{
	spec.LinuxAMD64: linuxMacros + amd64Macros,
	spec.LinuxARM64: linuxMacros + "__aarch64__ __AARCH64EL__ __ARM_64BIT_STATE __ARM_ARCH=8 __ARM_NEON __CHAR_UNSIGNED__",
	spec.WindowsAMD64: amd64Macros + "_WIN32 _WIN64 WIN32 WIN64 __WIN32__ __WIN64__ __MINGW32__ __MINGW64__ _M_X64=100 _M_AMD64=100 " +
		"__SIZEOF_LONG__=4 __SIZEOF_WCHAR_T__=2 __LONG_MAX__=0x7fffffffL __cdecl= __stdcall= __fastcall= __thiscall=",
}

var definePattern = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w\s,.]*\))?(=.*)?$`)

// environment returns the macros that a compiler for target predefines,
// followed by the user's.
func environment(target *spec.Target, defines []string) (cpp.Env, error) {
	for _, define := range defines {
		if !definePattern.MatchString(define) {
			return cpp.Env{}, fmt.Errorf("-D %q: want NAME or NAME=VALUE", define)
		}
	}
	var text strings.Builder
	for _, define := range slices.Concat(strings.Fields(commonMacros), strings.Fields(targetMacros[target]), defines) {
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		text.WriteString("#define " + name + " " + value + "\n")
	}
	env := cpp.Env{Name: "<command line for " + target.Name + ">", Macros: text.String()}
	for _, macros := range targetMacros {
		for define := range strings.FieldsSeq(macros) {
			name, _, _ := strings.Cut(define, "=")
			env.Varying = append(env.Varying, name)
		}
	}
	return env, nil
}

// IsSystemHeader reports whether name, as in <name>, is a header that a target's compiler comes with.
func IsSystemHeader(name string) bool {
	_, ok := standIn(name)
	return ok
}
