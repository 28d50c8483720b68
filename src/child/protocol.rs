//! What the module asks of the probe in the child, and what the probe reports.

use crate::secrets::Secrets;
use crate::step::{BacktraceFrame, Environment, LispError, MachineNames};
use base64::prelude::{BASE64_STANDARD, Engine};
use screen::{Attributes, Layout, Point, Screen};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;
use thiserror::Error;

/// One thing for the probe to do. It reaches the probe as a plist.
#[derive(Debug, Serialize)]
#[serde(
    tag = "kind",
    rename_all = "kebab-case",
    rename_all_fields = "kebab-case"
)]
pub enum ProbeRequest {
    SetUp {
        load_path_front: Vec<PathBuf>,
        load_path_back: Vec<PathBuf>,
        /// The project's top, and the names of its libraries.
        project: PathBuf,
        libraries: Vec<String>,
        package_autoloads: Vec<String>,
        checks_requirements: bool,
        parts: Vec<SetUpPart>,
    },
    Keys {
        keys: Vec<Key>,
        /// The time after which `C-g` is pressed if Emacs is still busy. The module does that.
        #[serde(skip)]
        quit_after: Option<Duration>,
    },
    Command {
        command: String,
    },
    Mouse {
        point: Point,
        event: MouseEvent,
    },
    Paste {
        text: String,
    },
    /// Gives the focus to `frame`, or else to another application.
    Focus {
        frame: Option<usize>,
    },
    /// Has a client open a frame on the pty at `terminal`, or else one of this size on X.
    OpenFrame {
        terminal: Option<PathBuf>,
        width: u16,
        height: u16,
    },
    SkipTime {
        seconds: f64,
    },
    /// `limit` is the most characters of the value to print.
    Eval {
        code: String,
        limit: usize,
    },
    /// Reports without sending an event, so that idle timers go on. `evidence` is a check's Lisp.
    Look {
        evidence: Option<String>,
        face: Option<String>,
        /// A text whose faces are to be named.
        faces_of: Option<String>,
    },
    /// Reports like `Look`, once the child's pending work has ended or a second has passed.
    LastLook,
    /// Resizes a graphical frame. A terminal's follows its pty.
    Resize {
        width: u16,
        height: u16,
    },
    /// Asks for the names of the images and fringe bitmaps at these points. It is answered at once.
    Names {
        points: Vec<Point>,
    },
    /// Runs `kill-emacs-hook`.
    Quit,
    /// Ends Emacs without running `kill-emacs-hook`. No report follows.
    Exit,
}

impl ProbeRequest {
    /// A look at the screen alone.
    pub const LOOK: Self = Self::Look {
        evidence: None,
        face: None,
        faces_of: None,
    };
}

/// One part of a child's set-up.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum SetUpPart {
    /// Loads one of the probe's optional libraries, and calls a function of it.
    Call {
        library: &'static str,
        function: &'static str,
        argument: Value,
    },
    Autoloads {
        libraries: Vec<String>,
    },
    Require {
        feature: String,
    },
    /// `origin` names the code in an error.
    Evaluate {
        origin: &'static str,
        code: String,
    },
}

/// What is pressed.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    /// Characters to type as they are.
    Text(String),
    /// One word of `kbd` notation.
    Name(String),
}

/// What the mouse does. Buttons count from 1.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum MouseEvent {
    Click {
        button: u64,
        count: u64,
    },
    Press {
        button: u64,
    },
    /// Moves the mouse. `button` is the button that is held down, if any.
    Move {
        button: Option<u64>,
    },
    Release {
        button: u64,
    },
    Wheel {
        up: bool,
    },
}

/// How a request ended.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ProbeReply {
    /// The request was carried out. If it held a check's Lisp, that Lisp returned nil.
    #[default]
    Done,
    /// The value of `eval-elisp`, printed.
    Value { text: String },
    /// A check's Lisp returned non-nil.
    True,
    /// The request's Lisp waits for input.
    Waiting,
    /// Why a check's Lisp is no evidence.
    Refusal { text: String },
    /// Why the request could not be carried out, or what its Lisp signalled.
    Error {
        text: String,
        #[serde(default)]
        backtrace: Vec<BacktraceFrame>,
        /// The source file that was being loaded, and the line of the form in hand.
        loading: Option<(PathBuf, usize)>,
    },
}

/// Where the child was when it had to be interrupted.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Interruption {
    pub backtrace: Vec<BacktraceFrame>,
    /// Whether the child was running the Lisp of `eval-elisp` or of a check.
    pub in_request: bool,
    /// Whether Emacs had used up its CPU time, rather than waited for something.
    #[serde(skip)]
    pub was_busy: bool,
}

/// What a child showed when it had dealt with a request.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Observation {
    pub reply: ProbeReply,
    /// The child's screen. It is read from the display, and is not part of the probe's report.
    #[serde(skip)]
    pub screen: Screen,
    /// The Lisp errors since the last observation.
    pub errors: Vec<LispError>,
    /// The end of `*Messages*`.
    pub messages: String,
    /// The lines in which something has told of a refusal since the last observation.
    pub refusals: Vec<String>,
    pub interruption: Option<Interruption>,
    /// Whether `C-g` was pressed while Emacs was busy.
    #[serde(skip)]
    pub was_quit: bool,
    pub has_subprocesses: bool,
    /// For how long the request has kept Emacs from taking a key.
    pub busy_seconds: f64,
    /// The CPU time that Emacs has used in those seconds.
    pub busy_cpu_seconds: f64,
    /// The attributes of the face that the request named, if there is such a face.
    pub face: Option<Attributes>,
    /// The faces that the request has asked for.
    pub faces: Vec<String>,
    /// The command that `M-x` has read last.
    pub extended_command: Option<String>,
    /// The child's environment, such as its version of Emacs. Only the report after set-up has it.
    pub environment: Option<Environment>,
    /// Only that report has these too.
    pub machine_names: Option<MachineNames>,
    /// A sentence for each of the project's `Package-Requires` that the set-up has not met.
    pub unmet_requirements: Option<Vec<String>>,
    /// The files from which the project's libraries have been loaded since the last observation.
    pub library_files: Vec<PathBuf>,
    /// Data for the driver's listener, from the probe library that a [`SetUpPart::Call`] loaded.
    pub news: Option<Value>,
}

/// What the probe writes to the terminal after each request.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct ProbeReport {
    pub layout: Layout,
    pub names: Vec<Option<String>>,
    /// A primitive whose trampoline the child waits for. The request's own report follows.
    pub trampoline: Option<String>,
    /// Bytes that the terminal which has brought this report is to send. The request's own report
    /// follows.
    pub echo: Option<String>,
    /// Whether the X server is to take the focus from Emacs. The request's own report follows.
    pub gives_up_focus: bool,
    /// The time on the child's clock, in seconds since 1970.
    pub clock: f64,
    #[serde(flatten)]
    pub observation: Observation,
}

/// Why bytes from the terminal could not be decoded as a report.
#[derive(Debug, Error)]
pub enum DecodeError {
    #[error(transparent)]
    Base64(#[from] base64::DecodeError),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl ProbeReport {
    /// Reads base64 of JSON, whose strings may hold control characters and bytes that are no UTF-8.
    pub fn decode(payload: &[u8], secrets: &Secrets) -> Result<Self, DecodeError> {
        let bytes = BASE64_STANDARD.decode(payload)?;
        let mut json = String::with_capacity(bytes.len());
        for c in String::from_utf8_lossy(&bytes).chars() {
            if c < ' ' {
                json += &format!("\\u{:04x}", u32::from(c));
            } else {
                json.push(c);
            }
        }
        let mut value: Value = serde_json::from_str(&json)?;
        secrets.hide_in_json(&mut value);
        Ok(serde_json::from_value(value)?)
    }
}
