use abi::ru::{Api, LogLevel, Plugin, PluginInfo};
use abi::{LoadResult, Version};
use std::io::Write;

struct Probe;

fn is(bug: &str) -> bool {
    std::env::var("BUG").is_ok_and(|chosen| chosen == bug)
}

impl Plugin for Probe {
    fn info() -> PluginInfo<'static> {
        PluginInfo {
            api_version: Version::new(1, 20),
            name: "probe".into(),
            ..Default::default()
        }
    }

    fn load(api: Api) -> LoadResult<Self> {
        let again = api.stash_get("k").is_some();
        api.stash_put("k", b"x")?;
        if is("refuse") || is("reload") && again || is("decline") && api.dev_mode().is_none() {
            return Err("no".into());
        }
        assert!(!is("throw-early"), "too soon");
        api.register_console_command("probe", |api, _| misbehave(api))?;
        Ok(Self)
    }
}

extern "C" {
    fn alarm(seconds: u32) -> u32;
    fn signal(number: i32, handler: extern "C" fn(i32)) -> usize;
}

extern "C" fn on_signal(_: i32) {}

fn sleep() {
    std::thread::sleep(std::time::Duration::from_secs(3600));
}

fn misbehave(api: Api) {
    const SIGUSR1: i32 = 10;
    if !is("silent") && (!is("newer") || api.dev_mode().is_some()) {
        api.log(LogLevel::INFO, "probed");
    }
    match std::env::var("BUG").unwrap_or_default().as_str() {
        "throw" => panic!("boom"),
        "crash" => unsafe { (8 as *mut i32).write_volatile(1) },
        "exit" => std::process::exit(0),
        "hang" => sleep(),
        "flood" => while std::io::stdout().write_all(&[b'\n'; 1 << 16]).is_ok() {},
        "thread" => _ = std::thread::spawn(sleep),
        "handler" => _ = unsafe { signal(SIGUSR1, on_signal) },
        "alarm" => _ = unsafe { alarm(600) },
        "name" => _ = api.register_chat_command("no dot", |_, _| {}),
        "lonely" => _ = api.get_interface("absent", 1),
        _ => {}
    }
}

abi::ru::export!(Probe);
