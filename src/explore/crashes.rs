//! The oracle for errors, hangs and exits. It tells the package's bugs from slips of the user's.

use super::mishap::{Cause, FindingKind, Mishap, RECURSION};
use crate::child::open_unfollowed;
use crate::search::{NextStep, Oracle, Repertoire, Trial, WatchedChild};
use crate::starts::{Definition, PackageKey, Start, StudiedPackage, main_library};
use crate::step::{Action, BacktraceFrame, LispError, Log, Origin, Step, Stop};
use crate::test_env::{Build, Overrides};
use std::io::Read;
use std::sync::Arc;

/// The errors that no user can be blamed for.
const PROGRAMMING_ERRORS: &[&str] = &[
    "args-out-of-range",
    "arith-error",
    "circular-list",
    "cl-assertion-failed",
    "cl-no-applicable-method",
    "cyclic-function-indirection",
    "invalid-function",
    "invalid-regexp",
    "invalid-slot-name",
    "invalid-slot-type",
    "no-catch",
    "recursion-error",
    "setting-constant",
    "unbound-slot",
    "void-function",
    "void-variable",
    "wrong-length-argument",
    "wrong-number-of-arguments",
    "wrong-type-argument",
];

/// How the plain errors start with which a primitive tells of the user's slip.
const SLIPS: &[&str] = &[
    "Command attempted to use minibuffer",
    "Negative repetition argument",
    "No catch for tag: exit",
    "Non-character input-event",
    "The mark is not set",
];

/// How Emacs words an endless recursion, whose symbol depends on its version and on compiling.
const RECURSION_MESSAGES: &[&str] = &["Lisp nesting exceeds", "Variable binding depth exceeds"];

/// The calls through which the package only hands control on, to a command, to the user, or to
/// Lisp that the user has typed.
const HANDOVERS: &[&str] = &[
    "call-interactively",
    "command-execute",
    "eval",
    "eval-minibuffer",
    "funcall-interactively",
    "read-from-minibuffer",
    "recursive-edit",
    "timer-event-handler",
];

/// How Emacs starts its error for a key that is bound to something that is no command.
const NO_COMMAND: &str = "Wrong type argument: commandp, ";

/// Finds the errors, the hangs, the exits and the undefined keys that are the package's fault.
#[derive(Clone)]
pub struct CrashOracle {
    pub package: Arc<StudiedPackage>,
    pub repertoire: Arc<Repertoire>,
    /// What the children load, unless their spec has `loading`. With none, they load as a test's
    /// do.
    pub build: Option<Arc<Build>>,
}

impl Oracle for CrashOracle {
    type Symptom = Mishap;

    fn repertoire(&self) -> &Repertoire {
        &self.repertoire
    }

    fn open(&self, start: &Start, tells_situation: bool) -> Result<Box<dyn Trial<Mishap>>, Stop> {
        let env = start.env.with(Overrides {
            build: (self.build.clone()).filter(|_| start.env.test.loading().is_none()),
            ..Overrides::default()
        });
        let child = WatchedChild::open(&env, &self.package, &self.repertoire, tells_situation);
        Ok(Box::new(CrashTrial {
            child: child.map_err(|error| error.stop)?,
            package: self.package.clone(),
        }))
    }
}

/// A child whose steps are judged by the rules for crashes.
pub struct CrashTrial {
    pub child: WatchedChild,
    pub package: Arc<StudiedPackage>,
}

impl Trial<Mishap> for CrashTrial {
    fn child(&mut self) -> &mut WatchedChild {
        &mut self.child
    }

    fn take(&mut self, next: NextStep) -> Result<Vec<Mishap>, Stop> {
        let inventory = &self.package.inventory;
        let mut mishaps = match self.child.take(next) {
            Ok(None) | Err(Stop::OutOfTime(_) | Stop::SetUp(_)) => Vec::new(),
            Ok(Some(step)) => mishaps_in(step, &inventory.keys),
            Err(stop) => vec![self.mishap_of_loss(&stop).ok_or(stop)?],
        };
        for function in mishaps.iter_mut().flat_map(|mishap| &mut mishap.functions) {
            function.line = function.line.or_else(|| inventory.line_of(&function.name));
        }
        Ok(mishaps)
    }

    fn close(self: Box<Self>) -> Log {
        self.child.driver.close()
    }
}

impl CrashTrial {
    /// The bug that has ended the child with `stop`, if a bug has.
    fn mishap_of_loss(&self, stop: &Stop) -> Option<Mishap> {
        let (kind, message) = match stop {
            Stop::DeadChild(how) => (FindingKind::Exit, how.lines().next().unwrap_or_default()),
            Stop::NoAnswer(_) => (FindingKind::Hang, "Emacs hangs, and cannot be interrupted"),
            _ => return None,
        };
        let main = main_library(&self.package.libraries);
        let suspect = last_known_function(self.child.driver.log()).unwrap_or_else(|| Definition {
            name: main.name.clone(),
            file: main.file.clone().unwrap_or_default(),
            line: None,
        });
        Some(Mishap::new(kind, "", message, vec![suspect], 0))
    }
}

/// The bugs that `step` shows, in a package that has `keys`.
fn mishaps_in(step: &Step, keys: &[PackageKey]) -> Vec<Mishap> {
    let hang = step.busy_calls().and_then(Mishap::of_hang);
    let of_error = |error: &LispError| {
        let undefined = || undefined_key(step, error, keys).map(Mishap::of_undefined_key);
        Mishap::of_error(error).or_else(undefined)
    };
    let errors = step.errors.iter().filter_map(of_error);
    hang.into_iter().chain(errors).collect()
}

/// The one of `keys` that `step` has pressed, if `error` says that it is bound to no command.
fn undefined_key<'k>(
    step: &Step,
    error: &LispError,
    keys: &'k [PackageKey],
) -> Option<&'k PackageKey> {
    let binding = error.message.strip_prefix(NO_COMMAND)?;
    let is_pressed = |key: &PackageKey| match step.action() {
        Some(Action::SendKeys { keys, .. }) => keys.ends_with(&key.keys),
        _ => false,
    };
    let is_meant =
        |key: &&PackageKey| key.command == binding || (key.command.is_empty() && is_pressed(key));
    keys.iter().filter(|key| !key.is_command).find(is_meant)
}

/// The function of the package that the lost child of `log` was last known to run.
fn last_known_function(log: &Log) -> Option<Definition> {
    const LONGEST_NOTE: u64 = 8192;
    let note = open_unfollowed(&log.root.join("suspect")).ok()?;
    serde_json::from_reader(note.take(LONGEST_NOTE)).ok()
}

impl Mishap {
    /// A loop is interrupted at another depth each time, so its cause is the outermost function.
    fn of_hang(calls: &[BacktraceFrame]) -> Option<Self> {
        let functions = package_functions(calls);
        let outermost = functions.len().checked_sub(1)?;
        Some(Self::new(
            FindingKind::Hang,
            "",
            "Emacs stays busy",
            functions,
            outermost,
        ))
    }

    fn of_undefined_key(key: &PackageKey) -> Self {
        let PackageKey { keys, map, .. } = key;
        let name = Some(key.command.as_str()).filter(|name| !name.is_empty());
        Self {
            cause: Cause {
                kind: FindingKind::Undefined,
                culprit: map.name.clone(),
                detail: keys.clone(),
            },
            message: format!(
                "{keys} in {} is bound to {}, which is no command",
                map.name,
                name.unwrap_or("something")
            ),
            functions: vec![Definition {
                name: name.unwrap_or(&map.name).to_owned(),
                file: map.file.clone(),
                line: key.line.or(map.line),
            }],
        }
    }

    pub fn of_error(error: &LispError) -> Option<Self> {
        let symbol = error
            .conditions
            .first()
            .filter(|_| !error.is_user_error())?;
        let depth = error.backtrace.iter().position(|call| call.in_package)?;
        let inner = Vec::from_iter(
            error.backtrace[..depth]
                .iter()
                .map(|call| call.function.as_str()),
        );
        let is_handed_over = inner.iter().any(|call| HANDOVERS.contains(call));
        let is_slip = SLIPS.iter().any(|slip| error.message.starts_with(slip));
        if is_handed_over || is_slip || error.origin == Origin::Request {
            return None;
        }
        let is_programming = error
            .conditions
            .iter()
            .any(|condition| PROGRAMMING_ERRORS.contains(&condition.as_str()));
        let is_recursion = error.conditions.iter().any(|own| own == RECURSION)
            || RECURSION_MESSAGES
                .iter()
                .any(|words| error.message.starts_with(words));
        let symbol = if is_recursion { RECURSION } else { symbol };
        let is_bug = if is_programming || is_recursion {
            true
        } else if inner.iter().any(|call| ["error", "signal"].contains(call)) {
            // The package may signal what it likes. Other code's errors count where no user asked.
            is_unprompted(error) && !inner.iter().all(|call| ["error", "signal"].contains(call))
        } else {
            is_unprompted(error)
                || (symbol == "error" && is_from_a_primitive(&error.backtrace[..depth]))
        };
        let mut functions = package_functions(&error.backtrace);
        if is_recursion {
            functions.drain(..start_of_cycle(&functions));
        }
        is_bug.then(|| Self::new(FindingKind::Error, symbol, &error.message, functions, 0))
    }

    fn new(
        kind: FindingKind,
        detail: &str,
        message: &str,
        functions: Vec<Definition>,
        culprit: usize,
    ) -> Self {
        Self {
            cause: Cause {
                kind,
                culprit: functions[culprit].name.clone(),
                detail: detail.to_owned(),
            },
            message: message.to_owned(),
            functions,
        }
    }
}

/// The index of the first of `functions` that comes most often. Those before it are mere helpers,
/// in which an endless recursion has happened to run out of room.
fn start_of_cycle(functions: &[Definition]) -> usize {
    let count_of = |index: &usize| {
        let same = functions.iter().filter(|own| **own == functions[*index]);
        same.count()
    };
    (0..functions.len()).rev().max_by_key(count_of).unwrap_or(0)
}

/// Whether `error` came in a timer, a hook or redisplay, where Emacs words it in its own way.
fn is_unprompted(error: &LispError) -> bool {
    error.origin == Origin::Background || error.message.starts_with("Error in ")
}

/// Whether a plain error comes from a primitive that the package has called wrongly, as "Invalid
/// search bound" does. `inner` has the calls below the package's, and a byte code leaves none.
fn is_from_a_primitive(inner: &[BacktraceFrame]) -> bool {
    match inner {
        [] => true,
        [only] => {
            let asks_the_user = only.function.contains("read");
            only.file.is_none() && only.function != "lambda" && !asks_the_user
        }
        _ => false,
    }
}

fn package_functions(calls: &[BacktraceFrame]) -> Vec<Definition> {
    let definition = |call: &BacktraceFrame| Definition {
        file: call.file.clone().unwrap_or_default(),
        name: call.named_function().to_owned(),
        line: call.line,
    };
    calls
        .iter()
        .filter(|call| call.in_package)
        .map(definition)
        .collect()
}
