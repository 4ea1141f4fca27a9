use std::cell::Cell;

/// A thread rule of the ABI. A value of such a type shows that the code runs on that thread.
///
/// # Safety
///
/// Only this crate implements it.
pub unsafe trait Thread: Copy + 'static {
    #[doc(hidden)]
    const IS_MAIN: bool = false;

    /// # Safety
    ///
    /// The caller runs on this thread.
    unsafe fn assume() -> Self;
}

/// A closure that code on thread `T` may hand to the main thread: any closure if `T` is
/// [`MainThread`], and otherwise one that is `Send`.
///
/// # Safety
///
/// Only this crate implements it.
pub unsafe trait Sendable<T> {}

/// No thread in particular. A table of this kind is `Send` and `Sync`, and has only the
/// functions that any thread may call.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnyThread;

unsafe impl Thread for AnyThread {
    unsafe fn assume() -> Self {
        Self
    }
}

/// Declares the token of a thread, which cannot leave it.
macro_rules! thread {
    ($(#[$meta:meta])* $name:ident, main: $is_main:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name(std::marker::PhantomData<*const ()>);

        unsafe impl $crate::Thread for $name {
            const IS_MAIN: bool = $is_main;

            unsafe fn assume() -> Self {
                Self(std::marker::PhantomData)
            }
        }
    };
}
pub(crate) use thread;

thread! {
    /// The thread that loads plugins and runs the host's frames.
    MainThread, main: true
}

thread_local!(pub(super) static LOADED_HERE: Cell<bool> = const { Cell::new(false) });

impl MainThread {
    /// Returns the token, if this is the thread that loaded the plugin.
    pub fn current() -> Option<Self> {
        LOADED_HERE.get().then(|| unsafe { Self::assume() })
    }
}

unsafe impl<F> Sendable<MainThread> for F {}

unsafe impl<F: Send> Sendable<AnyThread> for F {}

pub unsafe fn this_thread<T: Thread>() -> T {
    unsafe { T::assume() }
}

/// Tells running threads apart. `std::thread::current` would leave a destructor with each.
pub fn thread_id() -> usize {
    thread_local!(static PLACE: u8 = const { 0 });
    PLACE.with(|place| std::ptr::from_ref(place) as usize)
}
