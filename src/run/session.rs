//! The tests of one run: their threads, their events and their results.

use super::Settings;
use super::job::Job;
use super::observer::Observer;
use crate::child::Request;
use crate::provider::{Connections, Provider};
use crate::report::Ledger;
use crate::screen::Picture;
use crate::secrets::Secrets;
use crate::spec::Test;
use crate::step::{Outcome, TestResult};
use crate::text::{cut, printable};
use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// What the controller's main thread has to act on.
pub enum Event {
    /// Dropping the receipt tells the worker that the request is on its way.
    Deliver {
        socket: PathBuf,
        request: Request,
        _receipt: Sender<()>,
    },
    Log(String),
    Finished(u64),
}

struct Worker {
    thread: JoinHandle<TestResult>,
    observer: Arc<Observer>,
    /// Until it is the test's turn.
    hold: Option<Sender<()>>,
}

pub struct Session {
    pub ledger: Ledger,
    sender: Sender<Event>,
    events: Receiver<Event>,
    workers: BTreeMap<u64, Worker>,
    /// Results that ERT has yet to ask for.
    finished: HashMap<u64, TestResult>,
    last_id: u64,
    cancelled: Arc<AtomicBool>,
    connections: Arc<Connections>,
}

impl Session {
    pub fn new(ledger: Ledger, proxies: HashMap<String, String>) -> Self {
        let (sender, events) = channel();
        let connections = Arc::new(Connections::new(proxies));
        let (workers, finished, cancelled) = Default::default();
        Self {
            ledger,
            sender,
            events,
            workers,
            finished,
            last_id: 0,
            cancelled,
            connections,
        }
    }

    /// Starts the test's child. The test itself waits for [`Session::release`].
    pub fn start(&mut self, test: Test, settings: Settings) -> u64 {
        let own_key = if let Some(Provider::Remote(endpoint)) = &settings.provider {
            endpoint.key.clone()
        } else {
            None
        };
        let secrets = Secrets::new(settings.secrets.iter().cloned().chain(own_key));
        let observer = Arc::new(Observer::new(
            &test.name,
            &settings,
            secrets,
            self.sender.clone(),
        ));
        let (hold, turn) = channel();
        let (connections, cancelled) = (self.connections.clone(), self.cancelled.clone());
        let mut job = Job {
            test: test.clone(),
            settings,
            observer: observer.clone(),
            connections,
            cancelled,
            turn,
        };
        let (id, events, keep_log) = (
            self.last_id + 1,
            self.sender.clone(),
            self.ledger.keeps_results(),
        );
        let work = move || {
            let mut result = without_panic(&job.test.clone(), || job.run());
            if result.is_expected() && !keep_log {
                result.log = None;
            }
            let _ = events.send(Event::Finished(id));
            result
        };
        match std::thread::Builder::new()
            .name("llm-test".into())
            .spawn(work)
        {
            Ok(thread) => {
                self.workers.insert(
                    id,
                    Worker {
                        thread,
                        observer,
                        hold: Some(hold),
                    },
                );
                self.last_id = id;
                id
            }
            Err(error) => self.refuse(test, format!("Cannot start a thread: {error}.")),
        }
    }

    /// Ends a test that cannot start as an error.
    pub fn refuse(&mut self, test: Test, reason: String) -> u64 {
        self.last_id += 1;
        self.finished
            .insert(self.last_id, TestResult::new(test, Outcome::Error(reason)));
        let _ = self.sender.send(Event::Finished(self.last_id));
        self.last_id
    }

    pub fn release(&mut self, id: u64) {
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.hold = None;
        }
    }

    /// Waits up to `limit` for events.
    pub fn poll(&mut self, limit: Duration) -> Vec<Event> {
        let events: Vec<Event> = self
            .events
            .recv_timeout(limit)
            .into_iter()
            .chain(self.events.try_iter())
            .collect();
        for event in &events {
            if let Event::Finished(id) = event {
                self.finished.extend(
                    self.workers
                        .remove(id)
                        .and_then(|worker| worker.thread.join().ok())
                        .map(|result| (*id, result)),
                );
            }
        }
        events
    }

    pub fn take(&mut self, id: u64) -> Option<TestResult> {
        self.finished.remove(&id)
    }

    /// What the first test with a model at work is doing, and the tokens of the run so far.
    pub fn progress(&self) -> Option<String> {
        let doing = |worker: &Worker| {
            Some((
                worker.observer.name.clone(),
                worker.observer.progress().doing.clone()?,
            ))
        };
        let (name, doing) = self.workers.values().find_map(doing)?;
        let mut usage = self.ledger.usage();
        self.finished
            .values()
            .for_each(|result| usage += result.usage);
        self.workers
            .values()
            .for_each(|worker| usage += worker.observer.progress().usage);
        Some(printable(&format!(
            "{} tokens; {name}: {}",
            usage.total(),
            cut(&doing.replace('\n', " "), 80)
        )))
    }

    /// The name and the screen of the first test that is running.
    pub fn picture(&self) -> Option<(String, Picture)> {
        self.workers
            .values()
            .find_map(|worker| Some((worker.observer.name.clone(), worker.observer.picture()?)))
    }

    /// Stops every test, and returns when their children are gone.
    pub fn cancel(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
        std::mem::take(&mut self.workers)
            .into_values()
            .for_each(|worker| drop(worker.thread.join()));
        self.finished.clear();
        // The garbage collector may be slow to close the idle connections.
        self.connections = Arc::default();
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn without_panic(test: &Test, run: impl FnOnce() -> TestResult) -> TestResult {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        let words = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        TestResult::new(
            test.clone(),
            Outcome::Error(format!(
                "A bug in llm-test stopped this test: {}",
                words.unwrap_or("no reason")
            )),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_the_error_of_its_test() {
        let test = crate::spec::tests::one_test("description: Look.\nexpected-failure: true");
        let result = without_panic(&test, || panic!("index {} is out of range", 7));
        assert_eq!(
            result.outcome,
            Outcome::Error("A bug in llm-test stopped this test: index 7 is out of range".into())
        );
        assert!(!result.is_expected());
    }
}
