use super::queue::{Queue, Sharing};
use super::selection::{Selection, Shard};
use super::suite::without_panic;
use super::*;
use crate::child::fake::FakeLauncher;
use crate::driver::Driver;
use crate::driver::tests::config;
use crate::spec::tests::one_test;
use crate::step::{Outcome, Stop};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

/// Submits a job that opens a fake child, waits for its turn, and ends when the sender is dropped.
fn submit(queue: &Queue, launcher: &FakeLauncher, sharing: Sharing) -> Sender<()> {
    let (hold, released) = channel();
    let config = config(launcher.clone());
    queue.submit(move |turn| {
        turn.declare(sharing);
        let _driver = Driver::open(&config).unwrap();
        if turn.wait().is_ok() {
            let _ = turn
                .deadline(Duration::MAX)
                .receive(&released, Duration::MAX);
        }
    });
    hold
}

#[track_caller]
fn eventually<T: PartialEq + std::fmt::Debug>(value: impl Fn() -> T, wanted: T) {
    let give_up = Instant::now() + Duration::from_secs(20);
    while value() != wanted && Instant::now() < give_up {
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(value(), wanted);
}

#[track_caller]
fn settles_at(queue: &Queue, started: &[Ticket], running: &[Ticket]) {
    eventually(
        || queue.started_and_running(),
        (started.to_vec(), running.to_vec()),
    );
}

#[test]
fn the_limit_holds_and_one_more_child_is_warm() {
    let (queue, launcher) = (Queue::new(2), FakeLauncher::default());
    let mut jobs: Vec<_> = (0..5)
        .map(|_| submit(&queue, &launcher, Sharing::SideBySide))
        .collect();
    settles_at(&queue, &[1, 2, 3], &[1, 2]);
    eventually(|| launcher.alive.load(Ordering::SeqCst), 3);
    drop(jobs.remove(1));
    settles_at(&queue, &[1, 3, 4], &[1, 3]);
}

#[test]
fn nothing_after_a_pause_starts_until_it_is_awaited() {
    let (queue, launcher) = (Queue::new(4), FakeLauncher::default());
    let first = submit(&queue, &launcher, Sharing::SideBySide);
    queue.pause();
    let _later = [(); 2].map(|()| submit(&queue, &launcher, Sharing::SideBySide));
    queue.note_awaited(1);
    drop(first);
    settles_at(&queue, &[], &[]);
    queue.note_awaited(2);
    settles_at(&queue, &[2, 3], &[2, 3]);
}

#[test]
fn a_job_that_runs_alone_waits_to_be_awaited_and_holds_back_the_next() {
    let (queue, launcher) = (Queue::new(4), FakeLauncher::default());
    let alone = submit(&queue, &launcher, Sharing::Alone);
    let _next = submit(&queue, &launcher, Sharing::SideBySide);
    eventually(|| launcher.alive.load(Ordering::SeqCst), 2);
    settles_at(&queue, &[1, 2], &[]);
    queue.note_awaited(1);
    settles_at(&queue, &[1, 2], &[1]);
    drop(alone);
    settles_at(&queue, &[2], &[2]);
}

#[test]
fn dropping_a_queue_ends_every_child() {
    let (queue, launcher) = (Queue::new(1), FakeLauncher::default());
    let _jobs = [(); 4].map(|()| submit(&queue, &launcher, Sharing::SideBySide));
    eventually(|| launcher.alive.load(Ordering::SeqCst), 2);
    drop(queue);
    assert_eq!(launcher.alive.load(Ordering::SeqCst), 0);
}

#[test]
fn shards_take_the_tests_by_turns_and_one_name_beats_them() {
    let taken = |selection: Selection| -> Vec<usize> {
        (0..5)
            .filter(|index| selection.includes(*index, &format!("test {index}")))
            .collect()
    };
    let shard = Some(Shard { part: 2, parts: 3 });
    assert_eq!(taken(Selection { only: None, shard }), [1, 4]);
    assert_eq!(
        taken(Selection {
            only: Some("test 0".into()),
            shard
        }),
        [0]
    );
}

#[test]
fn a_test_whose_settings_are_refused_is_an_error() {
    let inbox = Inbox::new();
    let options = serde_json::from_str(r#"{"jobs": 1}"#).unwrap();
    let mut suite = Suite::new(inbox.controller(), options);
    let ticket = suite.submit(&one_test("description: Look.")).unwrap();
    let next_event = || inbox.poll(Duration::from_secs(20)).remove(0);
    let Event::Ask {
        question: Question::Settings(answer),
        ..
    } = next_event()
    else {
        panic!("the job did not ask for its settings");
    };
    assert!(suite.take(ticket).is_none());
    let refusal = Stop::Setting("No such mode.".into());
    answer.send(Err(refusal.clone())).unwrap();
    assert!(matches!(next_event(), Event::Wake));
    assert_eq!(suite.take(ticket).unwrap().outcome, Outcome::Error(refusal));
}

#[test]
fn a_panic_is_the_error_of_its_test() {
    let test = one_test("description: Look.\nexpected-failure: true");
    let result = without_panic(&test, || panic!("index {} is out of range", 7));
    assert_eq!(
        result.outcome,
        Outcome::Error(Stop::Bug("index 7 is out of range".into()))
    );
    assert!(!result.is_expected());
}
