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

/// The most of an action's time that waiting for a core excuses. Code that spins until a time has
/// come is no quicker on a free core, and from outside it looks like any other work.
const MOST_EXCUSED_SHARE: f64 = 2.0 / 3.0;

/// The seconds for which a process's main thread has run, and has waited for a free core.
#[derive(Default, Clone, Copy)]
pub struct CoreTimes {
    running: f64,
    waiting: f64,
}

impl CoreTimes {
    /// The times of `process` since it began. They are zero where the system does not tell.
    pub fn of(process: Option<Pid>) -> Self {
        let read = || {
            let file = format!("/proc/{}/schedstat", process?.as_raw_pid());
            let nanoseconds = std::fs::read_to_string(file).ok()?;
            let mut seconds = (nanoseconds.split(' '))
                .map_while(|figure| Some(figure.parse::<f64>().ok()? / 1e9));
            Some(Self {
                running: seconds.next()?,
                waiting: seconds.next()?,
            })
        };
        read().unwrap_or_default()
    }

    pub fn since(self, earlier: Self) -> Self {
        Self {
            running: self.running - earlier.running,
            waiting: self.waiting - earlier.waiting,
        }
    }

    /// What an action's `seconds` would have been on a free core, if these are the times of its
    /// whole request. That includes the report, so the action gets a part of the waiting only, by
    /// its own `cpu_seconds`.
    pub fn on_a_free_core(self, seconds: f64, cpu_seconds: f64) -> f64 {
        let own_share = (cpu_seconds / self.running.max(f64::EPSILON)).min(1.0);
        seconds - (self.waiting * own_share).min(seconds * MOST_EXCUSED_SHARE)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn milliseconds([running, waiting]: [f64; 2], seconds: f64, cpu_seconds: f64) -> f64 {
        (CoreTimes { running, waiting }.on_a_free_core(seconds, cpu_seconds) * 1000.0).round()
    }

    #[test]
    fn only_the_actions_own_waiting_for_a_core_is_excused() {
        let work_on_a_shared_core = milliseconds([0.2, 0.2], 0.4, 0.2);
        assert_eq!(work_on_a_shared_core, 200.0);
        let sleep_before_a_costly_report = milliseconds([0.5, 1.5], 0.33, 0.01);
        assert_eq!(sleep_before_a_costly_report, 300.0);
        let spin_on_a_crowded_core = milliseconds([0.1, 1.1], 1.2, 0.1);
        assert_eq!(spin_on_a_crowded_core, 400.0);
    }
}
