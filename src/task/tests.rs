use super::fake::FakeProject;
use super::*;
use crate::child::fake::FakeLauncher;
use crate::deadline::{Cancellation, Deadline};
use crate::step::Stop;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// Submits a job that waits for its turn, and then ends when the sender is dropped.
fn submit(pool: &WorkerPool, sharing: Sharing) -> (Sender<()>, Pending<()>) {
    let (hold, released) = channel();
    let pending = pool.submit(sharing, move |turn| {
        if turn.wait().is_ok() {
            let _ = released.recv();
        }
    });
    (hold, pending)
}

fn patience() -> Deadline {
    Deadline::new(Duration::from_secs(60), Cancellation::default())
}

#[track_caller]
pub fn eventually<T: PartialEq + std::fmt::Debug>(value: impl Fn() -> T, wanted: T) {
    let give_up = Instant::now() + Duration::from_secs(60);
    while value() != wanted && Instant::now() < give_up {
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(value(), wanted);
}

#[track_caller]
fn settles_at(pool: &WorkerPool, started: &[u64], running: &[u64]) {
    eventually(
        || pool.started_and_running(),
        (started.to_vec(), running.to_vec()),
    );
}

#[test]
fn the_limit_holds_and_one_more_job_is_started_ahead() {
    let pool = WorkerPool::new(2);
    let mut jobs = Vec::from_iter((0..5).map(|_| submit(&pool, Sharing::SideBySide)));
    settles_at(&pool, &[1, 2, 3], &[1, 2]);
    drop(jobs.remove(1));
    settles_at(&pool, &[1, 3, 4], &[1, 3]);
}

#[test]
fn a_job_that_runs_alone_waits_to_be_awaited_and_holds_back_the_next() {
    let pool = WorkerPool::new(4);
    let (hold, alone) = submit(&pool, Sharing::Alone);
    let _next = submit(&pool, Sharing::SideBySide);
    settles_at(&pool, &[1, 2], &[]);
    let mut hold = Some(hold);
    let release = || {
        if let Some(hold) = hold.take() {
            settles_at(&pool, &[1, 2], &[1]);
            drop(hold);
        }
    };
    pool.wait_for(alone, &patience(), release).unwrap();
    settles_at(&pool, &[2], &[2]);
}

#[test]
fn a_panic_is_the_result_of_its_own_job_alone() {
    let context = FakeProject::new("description: Look.").context(FakeLauncher::default());
    let work = |index: usize| {
        assert!(index != 1, "index {index} is out of range");
        index
    };
    assert_eq!(
        Vec::from_iter(context.map("items", 1, vec![0, 1, 2], work)),
        [
            Ok(0),
            Err(Stop::Bug("index 1 is out of range".into())),
            Ok(2)
        ]
    );
}

#[test]
fn finishing_a_task_cancels_its_work_and_gives_its_result() {
    let deadline = patience();
    let cancellation = deadline.cancellation.clone();
    let mut task = Task::start(cancellation, move || deadline.sleep(Duration::MAX)).unwrap();
    assert!(!task.has_ended());
    assert_eq!(task.finish(), Ok(Err(Stop::Cancelled)));
}
