use abi::lumen::{About, Desk, Plugin};
use abi::LoadResult;

struct Chaser;

impl Plugin for Chaser {
    fn info() -> About<'static> {
        About {
            name: "a chaser in Rust".into(),
            ..About::default()
        }
    }

    fn load(desk: Desk) -> LoadResult<Self> {
        desk.on_cue(|desk, cue| {
            let lamp = if cue % 2 == 0 { "spot" } else { "wash" };
            if let Err(error) = desk.set_level(lamp, 1.0) {
                eprintln!("{lamp}: {error}");
            }
        });
        Ok(Chaser)
    }
}

abi::lumen::export!(Chaser);
