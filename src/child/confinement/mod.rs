//! Keeps a child, and all that it starts, away from the user's files, processes and network.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod network;
#[cfg(not(target_os = "linux"))]
mod unsupported;

#[cfg(target_os = "linux")]
pub use landlock::{Rules, kernel_support};
#[cfg(not(target_os = "linux"))]
pub use unsupported::{Rules, kernel_support};

use serde::Serialize;
use std::path::{Path, PathBuf};

/// Those that do not exist are left out. `/proc` is not here: it shows others' command lines.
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

/// What this kernel can do.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KernelSupport {
    pub confines: bool,
    /// What a child that it confines can do all the same, and could not on the newest.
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
        readable.extend(installation(emacs, std::env::home_dir().as_deref()));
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

/// The folders in which the program `emacs` is installed.
fn installation(emacs: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let program = emacs.canonicalize().unwrap_or_else(|_| emacs.to_owned());
    let Some(prefix) = program.ancestors().nth(2) else {
        return vec![program];
    };
    let real_home = home.and_then(|home| home.canonicalize().ok());
    let holds_user_files = real_home.is_some_and(|home| home.join(".local").starts_with(prefix));
    if !holds_user_files {
        return vec![prefix.to_owned()];
    }
    let own_parts = ["lib", "libexec", "share/emacs"].map(|part| prefix.join(part));
    own_parts.into_iter().chain([program]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emacs_in_the_home_folder_does_not_open_that_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let opens = |emacs: &str, file: &str| {
            let folders = installation(&home.join(emacs), Some(&home));
            folders.iter().any(|open| home.join(file).starts_with(open))
        };
        assert!(!opens("bin/emacs", ".ssh/id"));
        assert!(!opens(".local/bin/emacs", ".local/share/keyrings"));
        assert!(opens(".local/bin/emacs", ".local/share/emacs/30.2"));
        assert!(opens("build/src/emacs", "build/lisp"));
    }
}
