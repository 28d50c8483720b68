//! Confinement on a system without Landlock, where there is none.

use super::allowance::{Confinement, KernelSupport};
use std::io;
use std::path::Path;

/// Only Linux can confine.
pub fn kernel_support() -> KernelSupport {
    KernelSupport {
        confines: false,
        gaps: Vec::new(),
    }
}

/// A stand-in for the Landlock rules. It has no values, since this system cannot confine a child.
pub enum Rules {}

impl Rules {
    pub fn new(_: &Confinement, _: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn restrict_warden(&self) -> io::Result<()> {
        match *self {}
    }

    pub fn restrict_child(&self) -> io::Result<()> {
        match *self {}
    }
}
