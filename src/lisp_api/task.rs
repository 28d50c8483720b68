//! The functions with which Lisp starts a task, serves it and takes its result.

use super::accept::{self, AcceptOptions};
use super::data::{from_lisp, refuse, to_lisp};
use super::specs::tests_of;
use crate::search::ShownFinding;
use crate::spec::Test;
use crate::step::Stop;
use crate::task::{
    Event, Inbox, NoticeKind, Question, SigintGuard, SpecList, Task, TaskContext, TaskEnding,
    without_panic,
};
use crate::{cli, compare, explore, init, mcp, mutation, run, session, starts};
use emacs::{Env, IntoLisp, Result, Value, Vector, defun};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::cell::RefCell;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

/// The kinds of work that Lisp can start, each with its options.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum TaskKind {
    Ert(run::RunOptions),
    Run(cli::CommandRunOptions),
    Accept(AcceptOptions),
    Init(init::InitOptions),
    Mutate(mutation::MutationOptions),
    Mcp(Box<mcp::ServerOptions>),
    Explore(starts::ExploreOptions),
    Compare(compare::CompareOptions),
    Coverage(starts::ExploreOptions),
    Session(session::SessionOptions),
}

/// Hands an order from Lisp to a task, or says what is wrong with it.
type OrderSender = Box<dyn Fn(serde_json::Value) -> serde_json::Result<()>>;

/// A task as Lisp holds it.
struct LispTask {
    task: Task<TaskEnding>,
    inbox: Inbox,
    orders: OrderSender,
}

impl LispTask {
    /// Starts `work`, which gets each order from Lisp as an `O`.
    fn start<O: DeserializeOwned + Send + 'static>(
        work: impl FnOnce(&TaskContext, &Receiver<O>) -> TaskEnding + Send + 'static,
    ) -> std::result::Result<Self, Stop> {
        let (inbox, context) = Inbox::with_context();
        let (sender, orders) = channel();
        let task = Task::start(context.cancellation.clone(), move || {
            let ending = without_panic(|| work(&context, &orders));
            context.controller.notify(NoticeKind::Ended, true.into());
            ending.unwrap_or_else(|stop| TaskEnding::unfinished(&stop))
        })?;
        // A task that has ended takes no order, and Lisp hears of its end.
        let send = move |order| serde_json::from_value(order).map(|order| drop(sender.send(order)));
        let orders = Box::new(send);
        Ok(Self {
            task,
            inbox,
            orders,
        })
    }
}

/// Start the task that the plist OPTIONS describes, on the vector TESTS, and return it.
/// Its :kind is "ert", "run", "accept", "init", "mutate", "explore", "compare", "coverage",
/// "mcp" or "session".
#[defun(user_ptr)]
fn start(options: Value<'_>, tests: Vector<'_>) -> Result<LispTask> {
    let with_starts: Vec<Test> = tests_of(tests)?;
    let tests = Vec::from_iter(with_starts.iter().filter(|test| !test.is_start).cloned());
    let started = match from_lisp(options)? {
        TaskKind::Ert(options) => LispTask::start(move |context, orders| {
            run::serve_ert(context, &options, &tests, orders)
        }),
        TaskKind::Run(options) => LispTask::start::<()>(move |context, _| {
            let sigint = SigintGuard::cancelling(&context.cancellation);
            let mut ending = cli::run(context, &options, &tests);
            if sigint.release() {
                ending.status = TaskEnding::INTERRUPTED;
            }
            ending
        }),
        TaskKind::Accept(options) => LispTask::start(move |context, answers| {
            let _sigint = sigint_guard(context, &options.run);
            accept::run(context, &options, &tests, answers)
        }),
        TaskKind::Init(options) => {
            LispTask::start::<()>(move |context, _| init::run(context, &options, &tests))
        }
        TaskKind::Mutate(options) => LispTask::start::<()>(move |context, _| {
            let _sigint = sigint_guard(context, &options.run);
            mutation::run(context, &options, &tests)
        }),
        TaskKind::Mcp(options) => {
            LispTask::start::<()>(move |context, _| mcp::serve(context, *options))
        }
        TaskKind::Explore(options) => LispTask::start::<()>(move |context, _| {
            let _sigint = sigint_guard(context, &options.run);
            explore::run(context, &options, &with_starts, &mut shown_by(context))
        }),
        TaskKind::Compare(options) => LispTask::start::<()>(move |context, _| {
            let _sigint = sigint_guard(context, &options.exploring.run);
            compare::run(context, &options, &with_starts, &mut shown_by(context))
        }),
        TaskKind::Coverage(options) => {
            LispTask::start::<()>(move |context, _| explore::coverage(context, &options, &tests))
        }
        TaskKind::Session(options) => LispTask::start(move |context, orders| {
            session::serve(context, tests.first(), &options, orders)
        }),
    };
    started.or_else(|stop| refuse(options.env, &stop.to_string()))
}

/// The function that has the Lisp of `context` show a finding.
fn shown_by(context: &TaskContext) -> impl FnMut(ShownFinding) {
    |finding| {
        context
            .controller
            .notify(NoticeKind::Finding, json!(finding))
    }
}

fn sigint_guard(context: &TaskContext, options: &run::RunOptions) -> Option<SigintGuard> {
    let guard = || SigintGuard::cancelling(&context.cancellation);
    options.stops_on_sigint.then(guard)
}

/// Give TASK the plist ORDER.
#[defun]
fn send(task: &LispTask, order: Value<'_>) -> Result<()> {
    (task.orders)(from_lisp(order)?).or_else(|problem| refuse(order.env, &problem.to_string()))
}

/// Wait up to SECONDS for events of TASK, and return a list of them. Each is
/// (deliver SOCKET REQUEST), (ask KIND NAME QUESTION) or (notice KIND VALUE).
#[defun]
fn poll<'e>(env: &'e Env, task: &LispTask, seconds: f64) -> Result<Value<'e>> {
    let to_list = |event| match event {
        Event::Deliver {
            socket,
            request,
            receipt,
        } => {
            // This tells the worker that its request is on its way.
            drop(receipt);
            let socket = socket.to_string_lossy().into_owned();
            env.list((env.intern("deliver")?, socket, to_lisp(env, &request)?))
        }
        Event::Ask { test, question } => {
            let kind = match question {
                Question::Settings(_) => "settings",
                Question::Provider(_) => "provider",
                Question::Specs(_) => "specs",
            };
            let handle = RefCell::new(question).into_lisp(env)?;
            env.list((env.intern("ask")?, kind, test, handle))
        }
        Event::Notice(kind, value) => env.list((
            env.intern("notice")?,
            to_lisp(env, &kind)?,
            to_lisp(env, &value)?,
        )),
    };
    let events = task.inbox.poll(Duration::from_secs_f64(seconds));
    env.list(
        &events
            .into_iter()
            .map(to_list)
            .collect::<Result<Vec<_>>>()?[..],
    )
}

/// Stop TASK unless it has ended, and wait until its children are gone.
/// Return a plist of the :text to show, and of the :status to exit with.
#[defun]
fn finish<'e>(env: &'e Env, task: &mut LispTask) -> Result<Value<'e>> {
    let ending = task.task.finish();
    to_lisp(
        env,
        &ending.unwrap_or_else(|stop| TaskEnding::unfinished(&stop)),
    )
}

/// Answer QUESTION with VALUE, or refuse it if the string PROBLEM is non-nil.
/// VALUE is a plist, or for specs a cons of the vectors of test handles and of warnings.
#[defun]
fn answer(question: &Question, value: Value<'_>, problem: Value<'_>) -> Result<()> {
    match question {
        Question::Settings(asker) => send_answer(asker, || from_lisp(value), problem),
        Question::Provider(asker) => send_answer(asker, || from_lisp(value), problem),
        Question::Specs(asker) => send_answer(asker, || read_specs(value), problem),
    }
}

fn read_specs(value: Value<'_>) -> Result<SpecList> {
    let with_starts = tests_of(value.car()?)?.into_iter();
    let (starts, tests) = with_starts.partition(|test| test.is_start);
    Ok(SpecList {
        tests,
        starts,
        warnings: from_lisp(value.cdr()?)?,
    })
}

fn send_answer<T>(
    asker: &Sender<std::result::Result<T, Stop>>,
    read_value: impl FnOnce() -> Result<T>,
    problem: Value<'_>,
) -> Result<()> {
    let answer = match from_lisp(problem)? {
        Some(problem) => Err(Stop::Setting(problem)),
        None => Ok(read_value()?),
    };
    // The asker has gone if its run was cancelled.
    let _ = asker.send(answer);
    Ok(())
}

/// Call FUNCTION with SIGPIPE ignored.
/// That signal kills a batch Emacs that writes to a child just as the child dies.
#[defun]
fn ignoring_sigpipe(function: Value<'_>) -> Result<()> {
    // SAFETY: Emacs leaves this signal at its default or ignores it, and that is put back.
    let before = unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    let result = function.call([]);
    // SAFETY: as above.
    unsafe { libc::signal(libc::SIGPIPE, before) };
    result?;
    Ok(())
}
