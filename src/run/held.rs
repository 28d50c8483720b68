//! A driver that Lisp holds. It works on a thread of its own, since Lisp must carry its requests.

use super::controller::Controller;
use super::queue::{Queue, Turn};
use super::settings::Settings;
use crate::child::LiveView;
use crate::driver::Driver;
use crate::secrets::Secrets;
use crate::step::{Action, Step, Stop};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

/// Takes actions, and gives a step for each. Dropping it ends the child.
pub struct HeldDriver {
    actions: Sender<Action>,
    steps: Receiver<Result<Step, Stop>>,
    _thread: Queue,
}

impl HeldDriver {
    /// Starts to open a driver on the load path and the `:init-forms` of `settings`.
    pub fn open(controller: Controller, settings: Settings) -> Self {
        let (actions, requested) = channel();
        let (answers, steps) = channel();
        let thread = Queue::new(1);
        thread.submit(move |turn| {
            if let Err(stop) = serve(&controller, &settings, turn, &requested, &answers) {
                let _ = answers.send(Err(stop));
                controller.wake();
            }
        });
        Self {
            actions,
            steps,
            _thread: thread,
        }
    }

    /// Queues `action`. Its step comes from [`HeldDriver::take_step`].
    pub fn perform(&self, action: Action) {
        let _ = self.actions.send(action);
    }

    /// The next step that has ended, or why there will be no more.
    pub fn take_step(&self) -> Option<Result<Step, Stop>> {
        self.steps.try_recv().ok()
    }
}

fn serve(
    controller: &Controller,
    settings: &Settings,
    turn: &Turn,
    actions: &Receiver<Action>,
    steps: &Sender<Result<Step, Stop>>,
) -> Result<(), Stop> {
    let secrets = Secrets::new(settings.secrets.clone());
    let launcher = settings.launcher(controller, secrets, LiveView::default());
    let until_dropped = turn.deadline(Duration::from_secs(u32::MAX.into()));
    let config = settings.driver_config(Arc::new(launcher), until_dropped.clone());
    let mut driver = Driver::open(&config).map_err(|error| error.stop)?;
    while let Some(action) = until_dropped.receive(actions, Duration::MAX)? {
        let step = driver.perform(&action)?.clone();
        let _ = steps.send(Ok(step));
        controller.wake();
    }
    Ok(())
}
