//go:build linux

package rustgen_test

import (
	"testing"

	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

const cycled = `api: demo
decls:
  - {export: demo_load, role: load, returns: ok as int}
  - {export: demo_unload, role: unload}
`

const cycledPlugin = `use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
struct Noisy(&'static str);
impl Drop for Noisy {
    fn drop(&mut self) { unsafe extern "C" { fn puts(text: *const u8); } unsafe { puts(self.0.as_ptr()) } }
}
thread_local!(static LOCAL: Noisy = Noisy("local\0"));
static LOADED: AtomicBool = AtomicBool::new(false);

impl abi::demo::Plugin for Noisy {
    fn load() -> abi::LoadResult<Self> {
        assert!(!LOADED.swap(true, Relaxed), "its statics are not new");
        LOCAL.with(|_| std::thread::current());
        std::thread::spawn(|| LOCAL.with(|_| ())).join().unwrap();
        Ok(Noisy("plugin\0"))
    }
}
abi::demo::export!(Noisy);
`

// The host's thread ends after the library has gone, and would then call any destructor that was left.
const cyclingHost = `#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
static void *cycle(void *path) {
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(path, RTLD_NOW);
        if (!((int (*)(void))dlsym(library, "demo_load"))()) puts("refused");
        ((void (*)(void))dlsym(library, "demo_unload"))();
        dlclose(library);
        puts(dlopen(path, RTLD_NOW | RTLD_NOLOAD) ? "mapped" : "gone");
    }
    return NULL;
}
int main(int argc, char **argv) {
    pthread_t thread;
    return pthread_create(&thread, NULL, cycle, argv[argc - 1]) || pthread_join(thread, NULL);
}
`

func TestALibraryThatUsedThreadsUnloads(t *testing.T) {
	t.Parallel()
	library := plugin(t, crate(t, spectest.Parse(t, cycled)), cycledPlugin)
	const once = "local\nplugin\nlocal\ngone\n"
	if out, err := testkit.Command(testkit.CProgram(t, cyclingHost, "-ldl", "-pthread"), library).CombinedOutput(); err != nil || string(out) != once+once {
		t.Errorf("%v\n%s", err, out)
	}
}
