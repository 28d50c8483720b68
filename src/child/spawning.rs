//! Keeps the descriptors of one child from leaking into another.

use std::sync::{Mutex, PoisonError};

/// Calls `open_or_spawn` while no other thread of the module does either.
///
/// macOS has no `pipe2`, so a descriptor is made first and marked close-on-exec afterwards. A
/// process that started in between would hold a warden's pipe open, and that warden would never
/// clean up.
pub fn exclusively<T>(open_or_spawn: impl FnOnce() -> T) -> T {
    static LOCK: Mutex<()> = Mutex::new(());
    let marks_atomically = cfg!(target_os = "linux");
    let _held = (!marks_atomically).then(|| LOCK.lock().unwrap_or_else(PoisonError::into_inner));
    open_or_spawn()
}
