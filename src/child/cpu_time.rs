//! Measures for how long a child has worked, which waiting for a free core does not lengthen.

use rustix::process::Pid;
use std::time::{Duration, Instant};

/// A process that gets less than this share of a core waits for something. The probe's own timers
/// keep a waiting Emacs a little busy.
const IDLE_SHARE: f64 = 0.05;

/// The time that a process has spent since a start.
pub struct CpuStopwatch {
    process: Option<Pid>,
    start: Instant,
    used_before: Option<Duration>,
}

impl CpuStopwatch {
    pub fn start(process: Option<Pid>) -> Self {
        Self {
            process,
            start: Instant::now(),
            used_before: process.and_then(cpu_time),
        }
    }

    /// The CPU time of the process, or all the time that has passed where the system does not tell.
    pub fn busy_time(&self) -> Duration {
        match (self.used_before, self.process.and_then(cpu_time)) {
            (Some(before), Some(now)) => now.saturating_sub(before),
            _ => self.start.elapsed(),
        }
    }

    /// Whether `time` has passed, in which the process has hardly worked.
    pub fn has_idled_for(&self, time: Duration) -> bool {
        let elapsed = self.start.elapsed();
        elapsed >= time && self.busy_time() < elapsed.mul_f64(IDLE_SHARE)
    }
}

/// For how long the main thread of `process` has waited for a free core since it began. It is zero
/// where the system does not tell.
pub fn time_without_core(process: Option<Pid>) -> Duration {
    let nanoseconds = || {
        let file = format!("/proc/{}/schedstat", process?.as_raw_pid());
        let figures = std::fs::read_to_string(file).ok()?;
        figures.split(' ').nth(1)?.parse().ok()
    };
    Duration::from_nanos(nanoseconds().unwrap_or(0))
}

#[cfg(target_os = "linux")]
fn cpu_time(process: Pid) -> Option<Duration> {
    let (mut clock, mut time) = (
        0,
        libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        },
    );
    // SAFETY: each call writes only through the pointer that it is given.
    let is_known = unsafe {
        libc::clock_getcpuclockid(process.as_raw_pid(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
fn cpu_time(_: Pid) -> Option<Duration> {
    None
}
