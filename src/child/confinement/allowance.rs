//! What a confined child may use, and what this kernel can enforce.

use super::{installation, programs};
use crate::project::is_hidden;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The system paths that a confined child may read, where they exist.
const SYSTEM_PATHS: &[&str] = &[
    "/usr",
    "/etc",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/gnu/store",
    // These are often links that lead out of `/etc`.
    "/etc/resolv.conf",
    "/etc/localtime",
    "/dev/random",
    "/dev/urandom",
    // Distributions generate fonts' caches, dictionaries, indexes and TeX's formats here.
    "/var/cache/fontconfig",
    "/var/cache/dictionaries-common",
    "/var/cache/man",
    "/var/lib/aspell",
    "/var/lib/dictionaries-common",
    "/var/lib/ispell",
    "/var/lib/texmf",
    // Runtimes size themselves by these. The rest of `/proc` shows other processes' command lines.
    "/proc/cpuinfo",
    "/proc/loadavg",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/uptime",
    "/proc/version",
    "/sys/devices/system/cpu",
];

/// How well this kernel can confine a child.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KernelSupport {
    pub confines: bool,
    /// What a confined child can still do on this kernel, but not on the newest kernels.
    pub gaps: Vec<&'static str>,
}

/// What a confined child may use besides its own folder.
#[derive(Debug, Clone, Default)]
pub struct Confinement {
    /// Files and folders to read and to run programs from, but for what is private in them: the
    /// user's `home`, and the hidden entries at the top of the `projects`.
    pub readable: Vec<PathBuf>,
    /// What the user has made readable. Nothing in it is private.
    pub granted: Vec<PathBuf>,
    pub projects: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    pub allows_network: bool,
}

/// The real paths that a [`Confinement`] comes to, as the files are now.
#[derive(Default)]
pub struct Openings {
    /// To be read with all that is below them.
    pub whole: Vec<PathBuf>,
    /// Folders in and below which only the names can be read.
    pub listed: Vec<PathBuf>,
}

impl Confinement {
    /// Allows what the program `emacs` needs, and the programs in `path`, which is `PATH`.
    pub fn new(emacs: &Path, path: &str) -> Self {
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let mut readable = Vec::from_iter(SYSTEM_PATHS.iter().map(PathBuf::from));
        readable.extend(programs::needed_by_path(path, home.as_deref()));
        readable.extend(installation::own_folders(emacs, home.as_deref()));
        readable.extend(installation::library_folders(emacs, home.as_deref()));
        Self {
            readable,
            home,
            ..Self::default()
        }
    }

    /// Whether the child could read all of `file`, whose name has no link in it.
    pub fn allows_reading(&self, file: &Path) -> bool {
        self.openings()
            .whole
            .iter()
            .any(|path| file.starts_with(path))
    }

    pub fn openings(&self) -> Openings {
        let real =
            |paths: &[PathBuf]| Vec::from_iter(paths.iter().flat_map(|path| path.canonicalize()));
        let (mut readable, projects) = (real(&self.readable), real(&self.projects));
        readable.sort();
        readable.dedup();
        let mut openings = Openings {
            whole: real(&self.granted),
            listed: Vec::new(),
        };
        for path in readable {
            self.open_around_private(path, &projects, &mut openings);
        }
        openings
    }

    /// Opens `path`. The kernel can make no exception below a folder, so a folder with something
    /// private in it is opened entry by entry.
    fn open_around_private(&self, path: PathBuf, projects: &[PathBuf], openings: &mut Openings) {
        let holds_home = self
            .home
            .as_ref()
            .is_some_and(|home| home.starts_with(&path));
        if !holds_home && !projects.iter().any(|top| top.starts_with(&path)) {
            return openings.whole.push(path);
        }
        let (is_home, is_project) = (self.home.as_ref() == Some(&path), projects.contains(&path));
        for entry in path.read_dir().into_iter().flatten().flatten() {
            let inner = entry.path();
            let is_lisp = inner
                .extension()
                .is_some_and(|own| own == "el" || own == "elc");
            let is_private =
                (is_home && !is_lisp) || ((is_home || is_project) && is_hidden(&entry.file_name()));
            // A rule for a link would open whatever that leads to.
            if !is_private && entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                self.open_around_private(inner, projects, openings);
            }
        }
        if !holds_home {
            openings.listed.push(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_private_stays_closed_inside_a_readable_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().canonicalize().unwrap().join(name);
        let open = [
            "opt/tool",
            "opt/pk/pk.el",
            "opt/pk/data/.keep",
            "opt/pk/.eldev/dep/dep.el",
            "opt/pk/.granted",
            "home/pk.el",
        ];
        let closed = [
            "opt/pk/.env",
            "opt/pk/.git/config",
            "opt/pk/.eldev/cache",
            "home/notes",
            "home/.emacs.el",
        ];
        for file in open.iter().chain(&closed) {
            crate::atomic::write(&at(file), "").unwrap();
        }
        std::os::unix::fs::symlink(".env", at("opt/pk/link")).unwrap();
        let confinement = Confinement {
            readable: ["", "opt/pk/.eldev/dep"].map(at).into(),
            granted: vec![at("opt/pk/.granted")],
            projects: vec![at("opt/pk")],
            home: Some(at("home")),
            allows_network: false,
        };
        assert_eq!(
            open.map(|file| confinement.allows_reading(&at(file))),
            [true; 6]
        );
        assert_eq!(
            closed.map(|file| confinement.allows_reading(&at(file))),
            [false; 5]
        );
        assert_eq!(confinement.openings().listed, ["opt/pk", "opt"].map(at));
    }
}
