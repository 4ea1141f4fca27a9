//! Calls from the other side. No panic leaves them.

use super::{cast, registry, thread_id, Call, Error, Fault, Frame, Integer, Outcomes, Pointer};
use std::ffi::{c_char, CString};
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Why a call ends without an answer of its own.
pub enum Stop {
    Fault(Fault),
    Code(i128),
    Failed,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl<C: Integer> From<Error<C>> for Stop {
    fn from(error: Error<C>) -> Self {
        match error {
            Error::Code(code) => Self::Code(code.to_bits()),
            _ => Self::Failed,
        }
    }
}

/// Makes the `R` that a call returns. Each kind holds the answer to a refusal.
pub trait Ending<R> {
    type Value;

    fn answer(self, result: Result<Self::Value, Stop>, short: bool) -> R;
}

pub struct Value<R>(pub R);

impl<R> Ending<R> for Value<R> {
    type Value = R;

    fn answer(self, result: Result<R, Stop>, _: bool) -> R {
        result.unwrap_or(self.0)
    }
}

/// Is the refusal of a function whose text is never NULL.
pub fn or_empty<P: Pointer>(text: P) -> P {
    if text.get().is_null() {
        P::new(c"".as_ptr())
    } else {
        text
    }
}

pub struct Done(pub i64);

impl<R: Integer> Ending<R> for Done {
    type Value = ();

    fn answer(self, result: Result<(), Stop>, short: bool) -> R {
        match result {
            Err(Stop::Fault(Fault::Malformed)) => cast(self.0),
            _ => cast(result.is_ok() && !short),
        }
    }
}

pub struct Status(pub i64);

impl<R: Integer> Ending<R> for Status {
    type Value = ();

    fn answer(self, result: Result<(), Stop>, short: bool) -> R {
        match result {
            Ok(()) if !short => cast(0),
            Err(Stop::Code(code)) if cast::<R>(code).to_bits() != 0 => cast(code),
            _ => cast(self.0),
        }
    }
}

pub struct Outcome<C>(pub C);

impl<R: Integer, C: Outcomes> Ending<R> for Outcome<C> {
    type Value = ();

    fn answer(self, result: Result<(), Stop>, short: bool) -> R {
        match result {
            Ok(()) => cast(if short { C::SHORT } else { C::OK }),
            Err(Stop::Code(code)) if code != C::OK.to_bits() => cast(code),
            Err(Stop::Fault(Fault::Malformed)) => cast(self.0),
            Err(_) => cast(C::FAILED),
        }
    }
}

pub fn serve<R, E: Ending<R>>(
    name: &str,
    ending: E,
    body: impl FnOnce(Call<'_>) -> Result<E::Value, Stop>,
) -> R {
    let frame = Frame::new(&body);
    let (result, short) = guard(name, move || (frame.run(body), frame.short.get()))
        .unwrap_or((Err(Stop::Failed), false));
    match result {
        Err(Stop::Fault(Fault::Malformed)) => {}
        Err(Stop::Fault(fault)) => report(name, &format!("its answer cannot be sent: {fault}")),
        _ => {}
    }
    ending.answer(result, short)
}

/// Runs the plugin's code, and reports a panic in it.
pub(super) fn guard<T>(name: &str, body: impl FnOnce() -> T) -> Option<T> {
    let payload = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(value) => return Some(value),
        Err(payload) => payload,
    };
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref::<&str>().copied());
    let place = LAST_PANIC
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take_if(|(thread, _)| *thread == thread_id());
    report(
        name,
        &format!("panic: {}{}", text.unwrap_or("no message"), place.unwrap_or_default().1),
    );
    if text.is_none() {
        std::mem::forget(payload); // Its destructor may panic in turn.
    }
    None
}

fn report(name: &str, what: &str) {
    let (name, what) = (printable(name), printable(what));
    let line = format!("{name}: {}", what.replace("\nat ", " at "));
    match (REPORT.get(), CString::new(name), CString::new(what)) {
        (Some(report), Ok(name), Ok(what)) => {
            log_in_host(&line);
            unsafe { report(name.as_ptr(), what.as_ptr()) };
        }
        _ => log(&line),
    }
}

fn printable(text: &str) -> String {
    text.replace('\0', "\\0")
}

fn log_in_host(line: &str) -> bool {
    let logger = registry::read().logger;
    logger.is_some_and(|logger| panic::catch_unwind(|| logger(&printable(line))).is_ok())
}

pub(super) fn log(line: &str) {
    if !log_in_host(line) {
        let _ = writeln!(std::io::stderr(), "{line}");
    }
}

type Report = unsafe extern "C" fn(name: *const c_char, what: *const c_char);

static REPORT: OnceLock<Report> = OnceLock::new();

/// The thread and the place of the latest panic, which its payload does not tell.
static LAST_PANIC: Mutex<Option<(usize, String)>> = Mutex::new(None);

/// A host that is built with abikit calls this first, to hear of the panics that are caught.
#[no_mangle]
unsafe extern "C" fn abikit_on_caught(report: Option<Report>) {
    if report.is_some_and(|report| REPORT.set(report).is_ok()) {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(|at| (thread_id(), format!("\nat {at}")));
            *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = place;
            usual(panic);
        }));
    }
}
