package ru

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"abikit/sdk/go/ruapi"
)

func realClock(o *Options) { o.Clock, o.Log = nil, io.Discard }

// BenchmarkFrame times whole frames, and in turn with them the loop of a C++ host that
// takes two locks and a try block for each callback.
func BenchmarkFrame(b *testing.B) {
	const source = `#include <mutex>
		TICK(tick) {}
		static ru_tick_fn volatile callback = tick;
		static std::mutex registry, plugins;
		COMMAND(baseline) {
			ru_tick_info info = {sizeof info};
			for (int i = 0; i < FRAMES * CALLBACKS; i++) {
				ru_tick_fn fn;
				{ std::lock_guard<std::mutex> hold(registry); fn = callback; }
				try { fn(nullptr, &info); } catch (...) { SAY("thrown"); }
				{ std::lock_guard<std::mutex> hold(plugins); info.frame++; }
			}
		}
		static int load(void) {
			for (int i = 0; i < CALLBACKS; i++) CALL(on_tick, tick, NULL);
			return !CALL(register_console_command, "baseline", baseline, NULL);
		}`
	for _, callbacks := range []int{32, 512} {
		b.Run(fmt.Sprint(callbacks), func(b *testing.B) {
			frames := 16384 / callbacks // a round is short enough to fit in a time slice
			r := start(b, fmt.Sprintf("#define FRAMES %d\n#define CALLBACKS %d\n%s", frames, callbacks, source), realClock)
			ours, theirs := time.Hour, time.Hour // the best round of each, as the least disturbed
			for b.Loop() {
				began := time.Now()
				for range frames {
					r.Frame(true)
				}
				between := time.Now()
				r.run("baseline")
				ours, theirs = min(ours, between.Sub(began)), min(theirs, time.Since(between))
			}
			b.ReportMetric(float64(ours)/float64(frames), "ns/op")
			b.ReportMetric(float64(theirs)/float64(ours), "x-faster")
		})
	}
}

// BenchmarkBusyFrame has 100 plugins, and each hears a command, an event and a log line in every frame.
func BenchmarkBusyFrame(b *testing.B) {
	r := start(b, `
		static void nothing() {}
		static int load(void) {
			for (int i = 0; i < 100; i++) {
				char name[16];
				sprintf(name, "cmd%d", i);
				CALL(register_console_command, name, (void *)nothing, NULL);
				CALL(subscribe, RU_EVENT_ANY, (void *)nothing, NULL);
				CALL(subscribe_log_line, (void *)nothing, NULL);
				CALL(on_tick, (void *)nothing, NULL);
			}
			return 0;
		}`, realClock)
	var lines []string
	for i := range 100 {
		lines = append(lines, fmt.Sprint("cmd", i, " with arguments"))
	}
	b.ReportAllocs()
	for b.Loop() {
		r.Event(NewEvent(ruapi.EventRoundStart))
		r.LogLine("a line of the log")
		r.run(lines...)
	}
}

// BenchmarkPostTask times a post from a plugin's own thread, while the game thread waits.
func BenchmarkPostTask(b *testing.B) {
	r := start(b, `
		static void nothing(void *user) {}
		THREAD(worker) { for (int i = 0; i < 4096; i++) CALL(post_to_game_thread, nothing, NULL); return 0; }
		COMMAND(post) { join(start(worker, NULL)); }
		static int load(void) { return !CALL(register_console_command, "post", post, NULL); }`, realClock)
	post, deliver := time.Hour, time.Hour
	for b.Loop() {
		began := time.Now()
		r.run("post")
		between := time.Now()
		r.run()
		post, deliver = min(post, between.Sub(began)), min(deliver, time.Since(between))
	}
	b.ReportMetric(float64(post)/maxTasks, "ns/op")
	b.ReportMetric(float64(deliver)/maxTasks, "ns/delivery")
}

// BenchmarkReload reloads a plugin that makes the given number of registrations of each kind.
func BenchmarkReload(b *testing.B) {
	for _, n := range []int{1, 1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := start(b, fmt.Sprintf(`
				TICK(tick) {}
				static int load(void) {
					for (int i = 0; i < %d; i++) {
						char name[16];
						sprintf(name, "name%%d", i);
						CALL(register_console_command, name, say_command, NULL);
						CALL(register_console_command_ex, "shared", RU_CMD_OBSERVE, say_command, NULL);
						CALL(provide_interface, name, 1, &api);
						CALL(on_tick, tick, NULL);
					}
					return 0;
				}`, n), realClock)
			for b.Loop() {
				r.run("ru plugin reload a")
			}
		})
	}
}

// BenchmarkScan loads and unloads a folder of plugins.
func BenchmarkScan(b *testing.B) {
	const placeholder = "plugin____"
	library, err := os.ReadFile(build(b, placeholder, `TICK(tick) {} static int load(void) { return !CALL(on_tick, tick, NULL); }`))
	if err != nil {
		b.Fatal(err)
	}
	for _, n := range []int{20, 200} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			folder := newRig(b)
			for i := range n {
				name := fmt.Sprintf("plugin%04d", i)
				folder.write(name+librarySuffix(), strings.ReplaceAll(string(library), placeholder, name))
			}
			for b.Loop() {
				r := newRig(b, realClock, func(o *Options) { o.PluginsDir = folder.dir })
				r.Frame(true)
				equal(b, "plugins loaded", len(r.loadedPlugins()), n)
				r.Close()
			}
		})
	}
}
