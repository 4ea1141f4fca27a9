//! Holds the safe layer of awkward.yaml to its promises, against a host made of the raw layer.

use abi::type_::{self as odd, raw, Api, Grown, Handle, Option_, OddResult, Plugin};
use abi::{ffi::*, AnyThread, Error, Fault, LoadResult, Version};
use std::borrow::Cow;
use std::mem::offset_of;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex};

/// Copies the first `size` bytes of `value` to an allocation of just that size, whose end
/// valgrind guards.
fn cut<T>(value: &T, size: usize) -> *const T {
    let layout = std::alloc::Layout::from_size_align(size, 8).unwrap();
    unsafe {
        let copy = std::alloc::alloc(layout);
        copy.copy_from(std::ptr::from_ref(value).cast(), size);
        KEEP.lock().unwrap().push(copy as usize);
        copy.cast()
    }
}

static KEEP: Mutex<Vec<usize>> = Mutex::new(Vec::new());
static NAMERS: Mutex<Vec<(raw::odd_name_fn, raw::odd_end_fn, usize)>> = Mutex::new(Vec::new());
static CAUGHT: Mutex<Vec<String>> = Mutex::new(Vec::new());
static LOADED: Mutex<Option<Api<AnyThread>>> = Mutex::new(None);

unsafe extern "C" fn new(_: *mut raw::odd_plugin, name: raw::odd_name_fn, end: raw::odd_end_fn, user: *mut c_void) -> u32 {
    let mut all = NAMERS.lock().unwrap();
    all.push((name, end, user as usize));
    if all.len() == 3 { 0 } else { all.len() as u32 }
}

unsafe extern "C" fn release(_: *mut raw::odd_plugin, handle: u32) -> c_int {
    if handle < 10 { 0 } else { -7 }
}

unsafe extern "C" fn visit(_: *mut raw::odd_plugin, visitor: raw::odd_fn, user: *mut c_void) {
    let (mut n, mut out) = (20, raw::Option_::default());
    let visitor = visitor.unwrap();
    assert_eq!(visitor(user, c"a\xffb".as_ptr(), &mut n, &mut out), raw::ODD_OK);
    assert_eq!((n, out.self_), (21, 5));
    assert_eq!(visitor(user, null(), &mut n, &mut out), raw::ODD_NO);
    assert_eq!(visitor(user, c"".as_ptr(), null_mut(), &mut out), raw::ODD_NO);
}

unsafe extern "C" fn list(_: *mut raw::odd_plugin, items: *mut raw::Option_, n: *mut usize, cursor: *mut u64, text: *mut *const c_void) -> raw::odd_result {
    *cursor += 1;
    *text = null();
    if std::mem::replace(&mut *n, 300) < 300 {
        return raw::ODD_SHORT;
    }
    (0..300).for_each(|i| (*items.add(i)).foo_bar = i as _);
    raw::ODD_OK
}

unsafe extern "C" fn bare(_: *mut raw::odd_plugin, function: raw::odd_bare_fn, _: Option<raw::odd_function>) -> raw::odd_bare_fn {
    assert_eq!(function.unwrap()(3), 1.5);
    None
}

unsafe extern "C" fn rows(_: *mut raw::odd_plugin, _: *const raw::odd_row, _: u8, _: u16, _: *const *const c_char) {}

unsafe extern "C" fn compare(_: *mut raw::odd_plugin, a: raw::odd_text_fn, b: raw::odd_text_fn, user: *mut c_void) {
    let texts = [a, b].map(|function| function.unwrap()(user));
    assert_eq!(texts.map(|text| CStr::from_ptr(text)), [c"a", c"b"], "a call of one function ends no other's answer");
}

unsafe extern "C" fn spell(_: *mut raw::odd_plugin, word: *mut *mut c_char) -> c_int {
    *word = c"word".to_owned().into_raw();
    0
}

unsafe extern "C" fn give_back(_: *mut raw::odd_plugin, memory: *mut c_void) {
    drop(std::ffi::CString::from_raw(memory.cast()));
}

unsafe extern "C" fn report(name: *const c_char, what: *const c_char) {
    CAUGHT.lock().unwrap().push(format!("{:?} {:?}", CStr::from_ptr(name), CStr::from_ptr(what)));
}

extern "C" {
    fn abikit_on_caught(report: unsafe extern "C" fn(*const c_char, *const c_char));
}

/// Calls the closure of a registration, with room for four bytes.
fn name(index: usize) -> (c_int, String) {
    let (function, _, user) = NAMERS.lock().unwrap()[index];
    let mut room = [0; 4];
    let length = unsafe { function.unwrap()(user as _, room.as_mut_ptr(), room.len()) };
    (length, unsafe { CStr::from_ptr(room.as_ptr()) }.to_str().unwrap().to_owned())
}

struct Odd;

impl Plugin for Odd {
    fn info() -> Version {
        odd::VERSION
    }

    fn load(api: Api) -> LoadResult<Self> {
        let mut seen = String::new();
        api.r#move(Some(|text: &str, n: &mut i32| {
            seen += text;
            *n += 1;
            Ok(Option_ { self_: 5, ..Default::default() })
        }));
        assert_eq!(seen, "a\u{fffd}b");
        *LOADED.lock().unwrap() = Some(api.any_thread());
        Ok(Self)
    }

    fn r#fn(&self, _: abi::MainThread, n: i32) -> f64 {
        f64::from(100 / n)
    }
}

odd::export!(Odd);

/// It stands for the plugin of another API in the same library.
struct Other(f64);

impl Plugin for Other {
    fn info() -> Version {
        odd::VERSION
    }

    fn load(_: Api) -> LoadResult<Self> {
        Ok(Self(0.0))
    }

    fn r#fn(&self, _: abi::MainThread, _: i32) -> f64 {
        self.0
    }
}

fn closures_last_as_the_spec_says(api: Api<AnyThread>) -> Arc<()> {
    let alive = Arc::new(());
    let register = |text: &'static str| {
        let (first, second) = (Arc::clone(&alive), Arc::clone(&alive));
        let namer = move |api: Api<AnyThread>| {
            if text == "last" {
                api.drop(Handle(2)).unwrap();
                assert_eq!(Arc::strong_count(&first), 3, "it outlives its own release");
            }
            Some(text.to_owned())
        };
        api.new(namer, Some(move |_| drop(second)))
    };
    assert_eq!([register("aaéa"), register("last"), register("no")], [Ok(Handle(1)), Ok(Handle(2)), Err(Error::Refused)]);
    assert_eq!(Arc::strong_count(&alive), 5, "a refused closure is dropped");
    assert_eq!(name(0), (5, "aa".into()), "text is cut between characters");

    let (_, end, user) = NAMERS.lock().unwrap()[0];
    (0..2).for_each(|_| unsafe { end.unwrap()(user as _) });
    assert_eq!(Arc::strong_count(&alive), 4, "one that runs once is dropped then");

    assert_eq!(api.drop(Handle(10)), Err(Error::Code(-7)));
    assert_eq!(name(1), (4, "las".into()));
    assert_eq!((Arc::strong_count(&alive), name(1).0), (2, -1), "a released one is dropped, and a late call refused");
    alive
}

struct Peer;

unsafe impl odd::PeerImpl for Peer {
    fn each(&self, _: abi::MainThread, visitor: odd::FnRef<'_>, _: Option<odd::BareFnRef<'static>>) {
        assert_eq!(visitor.call("\0", &mut 0), Err(Error::Invalid(Fault::Nul)));
    }

    fn fill(&self, xs: &mut [f32], name: &mut String) -> Result<(), Error> {
        xs.fill(2.0);
        name.push_str("why");
        if xs.len() > 2 { Err(Error::Code(9)) } else { Ok(()) }
    }

    fn list(&self) -> Result<(Vec<Option_>, String), Error<OddResult>> {
        Ok((vec![Option_::default(); 1000], "text".into()))
    }

    fn name(&self, default: &str) -> String {
        default.replace('0', "\0")
    }

    fn shapes(&self, _: &odd::OddString<'_>, grown: &Grown<'_>, rows: &[odd::Row<'_>]) -> odd::Row<'static> {
        assert!(matches!(grown.xs, Cow::Borrowed([1.0])) && grown.name.is_none() && grown.words.is_none());
        assert_eq!(rows, [odd::Row { a: 1, name: None }, odd::Row { a: 2, name: None }]);
        odd::Row { a: 3, name: None }
    }

    fn wipe(&self, _: &mut [i32]) -> Result<(odd::OddSized, Vec<u8>), Error> {
        Err(Error::Refused)
    }

    fn mix(&self, from: &[f32], to: &[&[std::cell::Cell<f32>]]) {
        to[0][0].set(0.0);
        to[0][1].set(from[0]);
    }

    fn address(&self) -> *mut c_void {
        null_mut()
    }
}

fn provided_tables_keep_their_contracts() -> odd::Peer<'static, AnyThread> {
    let peer = odd::Peer::provide(&odd::PeerData { label: "mine".into() }, Peer);
    assert_eq!(peer.data().label, "mine");
    let (mut xs, mut text) = ([1.0; 3], String::new());
    assert_eq!((peer.fill(&mut xs, &mut text), xs, text.as_str()), (Err(Error::Code(9)), [0.0; 3], "why"));
    assert_eq!((peer.fill(&mut xs[..2], &mut text), xs), (Ok(()), [2.0, 2.0, 0.0]));
    assert_eq!(peer.list().map(|(items, text)| (items.len(), text)), Ok((1000, Some("text".into()))));
    assert_eq!(peer.name("x0").as_deref(), Some("x0"), "an answer with a NUL is a refusal");
    assert!(CAUGHT.lock().unwrap().pop().unwrap().contains("holds a NUL"));

    let (mut sized, mut bytes, mut n, mut xs) = (raw::odd_sized { size: 8, n: 1 }, [1_u8; 3], 2, [1; 3]);
    assert_eq!(unsafe { (*peer.as_raw()).wipe.unwrap()(&mut sized, bytes.as_mut_ptr().cast(), &mut n, xs.as_mut_ptr()) }, 0);
    assert_eq!((sized.size, sized.n, bytes, xs), (8, 0, [0, 0, 1], [0, 0, 1]));

    let mut samples = [1.0, 2.0];
    let both = samples.as_mut_ptr();
    unsafe { (*peer.as_raw()).mix.unwrap()(both, &both, 1, 2) };
    assert_eq!(samples, [0.0, 1.0], "a slice does not change while it is borrowed");

    // An older caller's structs end early.
    unsafe extern "C" fn end(_: *mut c_void) {}
    let size = offset_of!(raw::odd_grown, name);
    let old = raw::odd_grown { size: size as _, xs: [1.0].as_ptr(), n: 1, done: Some(end), ..Default::default() };
    let shapes = unsafe { *peer.as_raw() }.shapes.unwrap();
    let call = |grown, count, step| unsafe { shapes(&raw::odd_string { r#type: 7, ..Default::default() }, grown, cut(&[1_i64, 2], 16).cast(), count, step).as_ref() };
    assert_eq!(call(cut(&old, size), 2, 8).map(|row| (row.a, unsafe { CStr::from_ptr(row.name) })), Some((3, c"")));
    assert!(call(cut(&raw::odd_grown { size: 8, ..old }, 8), 2, 8).is_none());
    assert!(call(cut(&raw::odd_grown { xs: null(), ..old }, size), 2, 8).is_none());
    assert!(call(cut(&old, size), -1, 8).is_none() && call(cut(&old, size), 2, 4).is_none());
    peer
}

fn main() {
    let size = offset_of!(raw::odd_api, a_function_whose_name_goes_on_and_on_for_quite_a_while);
    let (new, drop, len) = (Some(new as _), Some(release as _), Some(bare as _));
    let table = raw::odd_api { size: size as _, r#move: Some(visit), new, drop, len, list: Some(list), rows: Some(rows), compare: Some(compare), spell: Some(spell), give_back: Some(give_back), ..Default::default() };
    unsafe {
        abikit_on_caught(report);
        assert_eq!(raw::r#fn(4), -1.0, "there is no plugin yet");
        assert!(raw::odd_load(cut(&raw::odd_api { size: 8, ..table }, 8), null_mut()).is_null());
        assert!(!raw::odd_load(cut(&table, size), null_mut()).is_null());
        assert!(raw::odd_load(&table, null_mut()).is_null(), "it is loaded already");
        assert_eq!((raw::odd_version(), raw::r#fn(4), raw::r#fn(0)), (0x10001, 25.0, -1.0));
    }
    assert_eq!(unsafe { odd::serve_fn::<Other>(4) }, -1.0, "only the type that was loaded is called");
    let caught = CAUGHT.lock().unwrap().pop().unwrap();
    assert!(caught.starts_with(r#""fn" "panic: attempt to divide by zero\nat examples/promises.rs:"#), "{caught}");

    let api = LOADED.lock().unwrap().unwrap();
    assert_eq!(api.a_function_whose_name_goes_on_and_on_for_quite_a_while("x"), None);
    assert_eq!(api.fill(&mut [0.0; 2], &mut [], &mut String::new()), Err(Error::Missing));
    assert!(std::panic::catch_unwind(|| api.rows(&vec![Default::default(); 256], None)).is_err(), "its count is one byte");
    api.len(|_, n| f64::from(n) / 2.0, |_, n| n);

    api.compare(|| "a".into(), || "b".into());
    assert_eq!(api.spell(), Ok(Some("word".into())));

    let mut cursor = 7;
    let (items, _) = api.list(&mut cursor).unwrap();
    assert_eq!((items.len(), items[299].foo_bar_, cursor), (300, 299, 8), "a second try starts afresh");

    let alive = closures_last_as_the_spec_says(api);
    let peer = provided_tables_keep_their_contracts();
    unsafe { raw::odd_unload(null_mut()) };
    assert_eq!(Arc::strong_count(&alive), 1, "the rest are dropped at unload");
    assert_eq!((peer.list().err(), api.drop(Handle(1))), (Some(Error::Missing), Err(Error::Missing)), "tables end with it");
    assert_eq!(*CAUGHT.lock().unwrap(), [""; 0]);
}
