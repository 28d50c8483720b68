//! Confinement by Linux's Landlock. An older kernel enforces the rules that it knows.

use super::allowance::{Confinement, KernelSupport};
use super::network::NetworkFilter;
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

const NEWEST: ABI = ABI::V10;

/// The devices that a child may use. Without `/dev/ptmx` and `/dev/pts`, Emacs would silently give
/// its subprocesses pipes in place of ptys.
const DEVICES: [&str; 6] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

/// Where POSIX semaphores and shared memory are. A child cannot list it, so it finds only what it
/// has made itself, or knows the name of.
const SHARED_MEMORY: &str = "/dev/shm";

/// Asks the kernel for its version of Landlock, and returns what that version can enforce.
pub fn kernel_support() -> KernelSupport {
    const ASK_FOR_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads nothing. The crate does not tell the version.
    let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0, 0, ASK_FOR_VERSION) };
    support_of(abi, NetworkFilter::new().is_some())
}

/// What a kernel can do whose Landlock has the version `abi`.
fn support_of(abi: libc::c_long, filters_network: bool) -> KernelSupport {
    let abilities = [
        ("truncate files", abi >= 3),
        ("signal other processes", abi >= 6),
        ("connect to an X server", abi >= 6),
        (
            "connect to named sockets, such as those of Docker and ssh-agent",
            abi >= 9,
        ),
        ("use the network", filters_network),
    ];
    let unstopped = abilities.into_iter().filter(|(_, is_stopped)| !is_stopped);
    KernelSupport {
        // The first Landlock is of no use: it forbids moving a file to another folder.
        confines: abi >= 2,
        gaps: unstopped.map(|(ability, _)| ability).collect(),
    }
}

/// Confinement rules that are built in advance. Applying them takes only system calls, so it is
/// safe after a fork.
pub struct Rules {
    warden: OwnedFd,
    child: OwnedFd,
    network: Option<NetworkFilter>,
}

impl Rules {
    /// The rules for a child whose own folder is `folder`.
    pub fn new(confinement: &Confinement, folder: &Path) -> io::Result<Self> {
        Ok(Self {
            warden: descriptor(warden_rules())?,
            child: descriptor(child_rules(confinement, folder))?,
            network: NetworkFilter::new().filter(|_| !confinement.allows_network),
        })
    }

    /// Binds this thread, and what it starts, to the rules that the child's X server shares.
    pub fn restrict_warden(&self) -> io::Result<()> {
        restrict(&self.warden)
    }

    /// Binds this thread, and what it starts, to the child's own rules.
    pub fn restrict_child(&self) -> io::Result<()> {
        // Root could otherwise mount, load modules or open raw sockets.
        let no_capabilities = CapabilitySets {
            effective: CapabilitySet::empty(),
            permitted: CapabilitySet::empty(),
            inheritable: CapabilitySet::empty(),
        };
        set_capabilities(None, no_capabilities)?;
        restrict(&self.child)?;
        self.network.iter().try_for_each(NetworkFilter::apply)
    }
}

/// The rules for the warden and all that it starts. They let the child reach only the abstract
/// sockets that were made under the warden, such as Xvfb's.
fn warden_rules() -> Result<RulesetCreated, RulesetError> {
    // Some kernels forbid moves between folders under any rules that do not allow them.
    Ruleset::default()
        .scope(Scope::AbstractUnixSocket)?
        .handle_access(AccessFs::Refer)?
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::Refer))
}

fn child_rules(confinement: &Confinement, folder: &Path) -> Result<RulesetCreated, RulesetError> {
    let (everything, reading) = (AccessFs::from_all(NEWEST), AccessFs::from_read(NEWEST));
    let device_use = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::IoctlDev;
    let file_use = AccessFs::ReadFile
        | AccessFs::WriteFile
        | AccessFs::Truncate
        | AccessFs::MakeReg
        | AccessFs::RemoveFile;
    let openings = confinement.openings();
    let mut rules = Ruleset::default()
        .handle_access(everything)?
        .scope(Scope::Signal)?;
    if !confinement.allows_network {
        rules = rules.handle_access(AccessNet::from_all(NEWEST))?;
    }
    rules
        .create()?
        .add_rules(path_beneath_rules([folder], everything))?
        .add_rules(path_beneath_rules(DEVICES, device_use))?
        .add_rules(path_beneath_rules([SHARED_MEMORY], file_use))?
        .add_rules(path_beneath_rules(&openings.listed, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&openings.whole, reading))
}

fn descriptor(rules: Result<RulesetCreated, RulesetError>) -> io::Result<OwnedFd> {
    let descriptor: Option<OwnedFd> = rules.map_err(io::Error::other)?.into();
    descriptor.ok_or_else(|| io::Error::other("this kernel has no Landlock"))
}

fn restrict(rules: &OwnedFd) -> io::Result<()> {
    // The kernel lets an unprivileged thread restrict itself only once this flag is set.
    set_no_new_privs(true)?;
    // SAFETY: the call takes a descriptor and flags. The crate's own consumes its rules.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_sockets_are_the_one_gap_from_linux_6_12_to_7_0() {
        let gaps = support_of(7, true).gaps;
        assert!(matches!(gaps[..], [gap] if gap.contains("named sockets")));
        assert!(support_of(9, true).gaps.is_empty());
        assert!(!support_of(-1, true).confines);
    }
}
