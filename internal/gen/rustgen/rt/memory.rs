use super::registry;
use std::alloc::{self, Layout};
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How long the other side may use what it is handed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lasts {
    Call,
    NextCall,
    Plugin,
    Process,
}

/// Allocations that are freed together.
#[derive(Default)]
pub struct Blocks(Vec<(*mut u8, Layout)>);

// They are plain bytes, which we never touch again.
unsafe impl Send for Blocks {}
unsafe impl Sync for Blocks {}

impl Blocks {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, layout: Layout) -> *mut u8 {
        let block = allocate(layout);
        self.0.push((block, layout));
        block
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        for &(block, layout) in &self.0 {
            unsafe { alloc::dealloc(block, layout) };
        }
    }
}

pub fn allocate(layout: Layout) -> *mut u8 {
    assert!(layout.size() > 0);
    let block = unsafe { alloc::alloc(layout) };
    if block.is_null() {
        alloc::handle_alloc_error(layout);
    }
    block
}

/// `N` bytes that are handed out piece by piece.
pub struct Bump<const N: usize> {
    used: AtomicUsize,
    bytes: UnsafeCell<MaybeUninit<[u8; N]>>,
}

// No piece is handed out twice.
unsafe impl<const N: usize> Sync for Bump<N> {}

impl<const N: usize> Bump<N> {
    pub const fn new() -> Self {
        Self { used: AtomicUsize::new(0), bytes: UnsafeCell::new(MaybeUninit::uninit()) }
    }

    pub fn take(&self, layout: Layout) -> Option<*mut u8> {
        let base = self.bytes.get().cast::<u8>();
        let start =
            |used: usize| (base as usize + used).next_multiple_of(layout.align()) - base as usize;
        let end = |used| start(used).checked_add(layout.size()).filter(|&end| end <= N);
        let used = self.used.fetch_update(Relaxed, Relaxed, end).ok()?;
        Some(base.wrapping_add(start(used)))
    }
}

/// Returns memory that lasts until the plugin unloads. The first of it lies in the library
/// itself, since a host may read a plugin's description for as long as that is mapped.
pub fn until_unload(layout: Layout) -> *mut u8 {
    static IN_LIBRARY: Bump<4096> = Bump::new();
    IN_LIBRARY.take(layout).unwrap_or_else(|| registry::write().blocks.add(layout))
}
