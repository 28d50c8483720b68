//! Keeps a child off the network, with a seccomp filter. Landlock knows of UDP only since Linux
//! 7.2, and of other protocols not at all.

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};
use std::collections::BTreeMap;
use std::io;

/// On x86-64, a call of the x32 interface has this bit set in its number.
const X32_BIT: i64 = 0x4000_0000;

/// A filter that refuses every socket but a Unix one.
pub struct NetworkFilter(BpfProgram);

impl NetworkFilter {
    /// Builds the filter. Returns `None` on a processor that `seccompiler` does not know.
    pub fn new() -> Option<Self> {
        let unix = libc::AF_UNIX as u64;
        let is_not_unix = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, unix);
        let other_family = SeccompRule::new(vec![is_not_unix.ok()?]).ok()?;
        let mut refused = BTreeMap::new();
        for interface in [0, X32_BIT] {
            refused.insert(libc::SYS_socket | interface, vec![other_family.clone()]);
            // An io_uring can open a socket without the `socket` call.
            refused.insert(libc::SYS_io_uring_setup | interface, Vec::new());
        }
        let refusal = SeccompAction::Errno(libc::EACCES as u32);
        let processor = std::env::consts::ARCH.try_into().ok()?;
        let filter = SeccompFilter::new(refused, SeccompAction::Allow, refusal, processor).ok()?;
        filter.try_into().ok().map(Self)
    }

    /// Applies the filter to this thread and to all that it starts. This takes only system calls,
    /// so it is safe after a fork.
    pub fn apply(&self) -> io::Result<()> {
        seccompiler::apply_filter(&self.0).map_err(|_| io::Error::last_os_error())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::{TcpListener, UdpSocket};
    use std::os::unix::net::UnixDatagram;

    #[test]
    fn the_filter_alone_refuses_tcp_and_udp_and_leaves_unix_sockets() {
        let opened = || {
            [
                TcpListener::bind("127.0.0.1:0").is_ok(),
                UdpSocket::bind("127.0.0.1:0").is_ok(),
                UnixDatagram::unbound().is_ok(),
            ]
        };
        let filtered = std::thread::spawn(move || {
            NetworkFilter::new().unwrap().apply().unwrap();
            opened()
        });
        assert_eq!(filtered.join().unwrap(), [false, false, true]);
        assert_eq!(opened(), [true; 3]);
    }
}
