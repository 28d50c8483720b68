//! What a confined child may use, and what this kernel can enforce.

use super::installation;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The system paths that a confined child may read, where they exist. `/proc` is not among them,
/// since it shows the command lines of other processes.
const SYSTEM_PATHS: [&str; 14] = [
    "/usr",
    "/etc",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
    "/var/cache/fontconfig",
    // These are often links that lead out of `/etc`.
    "/etc/resolv.conf",
    "/etc/localtime",
    "/dev/random",
    "/dev/urandom",
];

/// How well this kernel can confine a child.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KernelSupport {
    pub confines: bool,
    /// What a confined child can still do on this kernel, but not on the newest kernels.
    pub gaps: Vec<&'static str>,
}

/// What a confined child may use besides its own folder.
#[derive(Debug, Clone)]
pub struct Confinement {
    /// Files and folders to read and to run programs from.
    pub readable: Vec<PathBuf>,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub allows_network: bool,
}

impl Confinement {
    /// Allows what the program `emacs` needs, and the programs in `path`, which is `PATH`.
    pub fn new(emacs: &Path, path: &str, allows_network: bool) -> Self {
        let mut readable = Vec::from(SYSTEM_PATHS.map(PathBuf::from));
        readable.extend(std::env::split_paths(path).filter(|folder| folder.is_absolute()));
        let home = std::env::home_dir();
        readable.extend(installation::own_folders(emacs, home.as_deref()));
        readable.extend(installation::library_folders(emacs, home.as_deref()));
        Self {
            readable,
            allows_network,
        }
    }

    /// Whether the child could read `file`, whose name has no link in it.
    pub fn allows_reading(&self, file: &Path) -> bool {
        let mut real_paths = self.readable.iter().flat_map(|path| path.canonicalize());
        real_paths.any(|path| file.starts_with(path))
    }
}
