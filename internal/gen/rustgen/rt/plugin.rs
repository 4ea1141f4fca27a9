//! The plugin's life, from load to unload.

use super::registry::{self, Erased, Registry};
use super::{guard, log, Fault, Integer, Link, LoadResult, Pointer, Stop};
use std::any::TypeId;
use std::ffi::c_void;
use std::mem::take;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::Arc;

static HANDLE: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

static HOST_MINOR: AtomicU32 = AtomicU32::new(u32::MAX);

static UNLOADS: AtomicUsize = AtomicUsize::new(0);

/// Returns a number that changes with each unload.
pub(super) fn life() -> usize {
    UNLOADS.load(Relaxed)
}

pub(super) fn handle() -> *const c_void {
    HANDLE.load(Relaxed)
}

pub(super) fn host_minor() -> u32 {
    HOST_MINOR.load(Relaxed)
}

/// Returns the table of type `R` that the plugin was loaded with.
pub fn host<R: 'static>() -> Link {
    let host = registry::read().host.filter(|&(table, _)| table == TypeId::of::<R>());
    let (_, mut link) = host.expect("closures need a plugin that was loaded through `export!`");
    link.life = life(); // The panic that ends a load is logged after its clean-up.
    link
}

pub fn plugin<P: 'static>() -> Result<Arc<P>, Fault> {
    let plugin = registry::read().plugin.clone().filter(|&(of, _)| of == TypeId::of::<P>());
    plugin.map(|(_, plugin)| unsafe { plugin.into_arc() }).ok_or(Fault::Malformed)
}

/// Counts one more load of a plugin that is loaded, if it is. That suits a plugin which gets
/// nothing from its host.
pub fn load_again<P: 'static>() -> bool {
    let mut all = registry::write();
    let loaded = all.plugin.as_ref().is_some_and(|&(of, _)| of == TypeId::of::<P>());
    all.loads += usize::from(loaded);
    loaded
}

/// A load under way. Unless it succeeds, all that the plugin has handed out is freed.
pub struct Load(());

impl Load {
    pub fn begin() -> Result<Self, Stop> {
        let mut all = registry::write();
        if all.loads > 0 {
            drop(all);
            log("the library is loaded already");
            return Err(Stop::Failed);
        }
        all.loads = 1;
        super::thread::LOADED_HERE.set(true);
        Ok(Self(()))
    }

    pub fn host<R: 'static>(&self, _: *const R, link: Link) {
        registry::write().host = Some((TypeId::of::<R>(), link));
    }

    pub fn handle(&self, handle: impl Pointer) {
        HANDLE.store(Pointer::new(handle.get()), Relaxed);
    }

    pub fn host_minor(&self, minor: impl Integer) {
        HOST_MINOR.store(super::cast(minor), Relaxed);
    }

    pub fn logger(&self, logger: fn(&str)) {
        registry::write().logger = Some(logger);
    }

    pub unsafe fn end<P: 'static>(self, result: LoadResult<P>) -> Result<(), Stop> {
        unsafe { self.end_with(result.map(|plugin| (plugin, ()))) }
    }

    pub unsafe fn end_with<P: 'static, T>(self, result: LoadResult<(P, T)>) -> Result<T, Stop> {
        let (plugin, answer) = result.map_err(|error| {
            log(&format!("cannot load: {error}"));
            Stop::Failed
        })?;
        registry::write().plugin = Some((TypeId::of::<P>(), unsafe { Erased::new(plugin) }));
        std::mem::forget(self);
        Ok(answer)
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        let all = registry::read();
        let (host, logger) = (all.host, all.logger);
        drop(all);
        unsafe { unload() };
        if std::thread::panicking() {
            let mut all = registry::write();
            (all.host, all.logger) = (host, logger);
        }
    }
}

/// Drops the plugin, and then its closures and tables, if this ends its last load.
pub unsafe fn unload() {
    let mut all = registry::write();
    all.loads = all.loads.saturating_sub(1);
    if all.loads > 0 {
        return;
    }
    let mut ended = Vec::from_iter(all.plugin.take().map(|(_, plugin)| plugin));
    drop(all);
    loop {
        for value in ended {
            guard("unload", || drop(value));
        }
        // A destructor may have registered more.
        let mut all = registry::write();
        let closures = take(&mut all.closures).into_values().chain(take(&mut all.retired));
        ended = closures.map(|entry| entry.closure).chain(take(&mut all.objects)).collect();
        all.providers.clear();
        if ended.is_empty() {
            super::thread::LOADED_HERE.set(false);
            UNLOADS.fetch_add(1, Relaxed);
            *all = Registry::new();
            return;
        }
    }
}
