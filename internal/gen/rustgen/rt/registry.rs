//! All that the plugin has handed out, so that it can be freed at unload.

use super::{Blocks, Lasts, Link};
use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A value of the plugin's, with its type and lifetime forgotten.
#[derive(Clone)]
pub struct Erased(Arc<dyn Anything>);

trait Anything {}

impl<T> Anything for T {}

// The bounds under which each value was accepted say on which threads it is used and dropped.
unsafe impl Send for Erased {}
unsafe impl Sync for Erased {}

impl Erased {
    pub unsafe fn new<T>(value: T) -> Self {
        let value: Arc<dyn Anything + '_> = Arc::new(value);
        Self(unsafe { std::mem::transmute::<Arc<dyn Anything + '_>, Arc<dyn Anything>>(value) })
    }

    pub unsafe fn into_arc<T>(self) -> Arc<T> {
        unsafe { Arc::from_raw(Arc::into_raw(self.0).cast()) }
    }
}

/// A closure's context, and its place among the callbacks that share that.
pub type Key = (usize, usize);

pub struct Entry {
    pub closure: Erased,
    pub once: bool,
    /// It may not be `Send`, so that only the main thread may drop it.
    pub local: bool,
}

/// No lock on it is held while the plugin's own code runs, which includes its destructors.
pub struct Registry {
    pub loads: usize,
    /// One library may export several APIs, each with a type of its own.
    pub plugin: Option<(TypeId, Erased)>,
    pub host: Option<(TypeId, Link)>,
    pub logger: Option<fn(&str)>,

    pub closures: BTreeMap<Key, Entry>,
    /// The context that each handle names.
    pub handles: BTreeMap<(TypeId, i128), usize>,
    /// Local closures that another thread released.
    pub retired: Vec<Entry>,

    pub objects: Vec<Erased>,
    /// The latest object of each type, for functions that are told of none.
    pub providers: BTreeMap<TypeId, Erased>,
    /// Each extension's table, by the address of the function that fills it in.
    pub extensions: BTreeMap<usize, Link>,

    pub blocks: Blocks,
    pub texts: BTreeMap<Lasts, BTreeMap<Box<[u8]>, usize>>,
    /// What each function last handed to each thread.
    pub until_next_call: BTreeMap<(TypeId, usize), Blocks>,
}

impl Registry {
    pub const fn new() -> Self {
        Self {
            loads: 0,
            plugin: None,
            host: None,
            logger: None,
            closures: BTreeMap::new(),
            handles: BTreeMap::new(),
            retired: Vec::new(),
            objects: Vec::new(),
            providers: BTreeMap::new(),
            extensions: BTreeMap::new(),
            blocks: Blocks::new(),
            texts: BTreeMap::new(),
            until_next_call: BTreeMap::new(),
        }
    }
}

static REGISTRY: RwLock<Registry> = RwLock::new(Registry::new());

pub fn read() -> RwLockReadGuard<'static, Registry> {
    REGISTRY.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn write() -> RwLockWriteGuard<'static, Registry> {
    REGISTRY.write().unwrap_or_else(PoisonError::into_inner)
}
