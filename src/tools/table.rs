//! Every tool's name, description and arguments.

use super::schema::ArgumentKind::{Boolean, Integer, Seconds, Text, Texts, Wait};
use super::schema::{Argument, Tool};
use crate::step::DisplayKind;

/// The most characters of Lisp in one call.
const LONGEST_LISP: usize = 200_000;

/// The arguments with which a model limits a check to some versions. Any step of a script has
/// those.
pub(super) const VERSION_ARGUMENTS: [&str; 2] = ["min_emacs", "max_emacs"];

/// The tools of the model that drives a test. Without `allow_eval`, none of them takes Lisp.
pub fn agent_tools(allow_eval: bool, display: DisplayKind) -> Vec<Tool> {
    let mut tools = action_tools();
    tools.push(Tool {
        name: "look",
        description: "Get the frame state with all styles.",
        arguments: Vec::new(),
    });
    if display == DisplayKind::Graphical {
        tools.push(Tool {
            name: "screenshot",
            description: "Get a picture of the frame. It is for your eyes, and never evidence.",
            arguments: Vec::new(),
        });
    }
    tools.push(Tool {
        name: "start-over",
        description: "Drop all steps, and begin in a fresh Emacs.",
        arguments: Vec::new(),
    });
    let mut check = check_tool();
    check
        .arguments
        .extend(VERSION_ARGUMENTS.map(|name| Argument::optional(name, Text)));
    tools.push(check);
    tools.push(Tool {
        name: "suggest-improvement",
        description: "Note what would confuse users.",
        arguments: vec![prose("suggestion")],
    });
    tools.extend(review_tools());
    tools.push(Tool {
        name: "give-up",
        description: "End the test: it cannot be done here.",
        arguments: vec![prose("reason")],
    });
    if display == DisplayKind::Terminal {
        // The argument is still read, but a model has no choice to be told of.
        let arguments = tools.iter_mut().flat_map(|tool| &mut tool.arguments);
        for argument in arguments.filter(|argument| argument.name == "display") {
            argument.meaning = None;
        }
    }
    if !allow_eval {
        tools.retain(|tool| tool.name != "eval-elisp");
        for tool in &mut tools {
            tool.arguments.retain(|argument| argument.name != "elisp");
        }
    }
    tools
}

/// The tools of the MCP server: its own, and then every tool of the agent with a `test` to act in.
pub fn mcp_tools() -> Vec<Tool> {
    let mut tools = vec![
        Tool {
            name: "list-tests",
            description: "Read the specs again, and list each test with its place and whether it \
                          has a recording. A bad spec gives its file:line:column: message.",
            arguments: Vec::new(),
        },
        Tool {
            name: "run-tests",
            description: "Replay recorded tests, and give each outcome with a failure's account.",
            arguments: vec![
                Argument::optional("tests", Texts).meaning("Their names; all by default"),
                Argument::optional("update", Boolean).meaning(
                    "Where the checks hold, also save today's screens and pins, and move the \
                     scripts of edited tests",
                ),
            ],
        },
        Tool {
            name: "accept",
            description: "After an intended change, show each check that fails against what stands \
                          there now, and write that into its script. Call it without answers \
                          first, and never accept what may be a bug.",
            arguments: vec![
                Argument::optional("tests", Texts).meaning("Their names; all by default"),
                Argument::optional("answers", Text).meaning(
                    "A letter for each check in turn: a accepts, v accepts for this version of \
                     Emacs alone, s skips. It stops at the first check that has none",
                ),
            ],
        },
        Tool {
            name: "mutate",
            description: "Break the package in small ways, in memory, and replay the tests. Lists \
                          each unchecked mutant, which changes the screen while every test stays \
                          green, with the lines of a check that would catch it. It may take \
                          minutes.",
            arguments: vec![
                Argument::optional("files", Texts)
                    .meaning("Lisp files; by default the project's own that the tests load"),
                Argument::optional("since", Text)
                    .meaning("A git revision: only lines changed since then"),
                Argument::optional("mutants", Integer)
                    .meaning("The size of the sample, which is the same each time; 200 by default"),
            ],
        },
        Tool {
            name: "coverage",
            description: "Replay the tests, and list the package's commands, keys and options that \
                          no test uses.",
            arguments: Vec::new(),
        },
        Tool {
            name: "explore",
            description: "Use the package with generated keys, and list the hangs and programming \
                          errors, each with the fewest keys that show it. It needs no spec, and \
                          may take a minute.",
            arguments: vec![
                Argument::optional("libraries", Texts)
                    .meaning("Files or features; by default the project's own"),
                Argument::optional("actions", Integer).meaning("The budget; 2000 by default"),
                Argument::optional("seed", Integer)
                    .meaning("The same seed gives the same findings"),
                Argument::optional("save", Boolean)
                    .meaning("Add each new finding to found.yaml as an expected failure"),
            ],
        },
        Tool {
            name: "compare",
            description: "Press the same generated keys in a git revision and in the working tree, \
                          and list each change of the Lisp with what it does to the screen. Call \
                          it after an edit. It needs no spec, and may take a minute.",
            arguments: vec![
                Argument::optional("revision", Text)
                    .meaning("By default HEAD if a library has changed since, or else HEAD~1"),
                Argument::optional("libraries", Texts)
                    .meaning("Files or features; by default the project's own"),
                Argument::optional("actions", Integer).meaning("The budget; 600 by default"),
                Argument::optional("seed", Integer)
                    .meaning("The same seed gives the same differences"),
                Argument::optional("save", Boolean)
                    .meaning("Add each difference to changes.yaml as a test of today's rows"),
            ],
        },
        Tool {
            name: "start-test",
            description: "Open a fresh Emacs in which to record a test, and get the instructions, \
                          the task and the frame. Act with send-keys, check and the like, and end \
                          with pass-test or fail-test. A test that is open begins again.",
            arguments: vec![
                Argument::required("test", Text).meaning("Its name, as list-tests gives it"),
                Argument::optional("resume", Boolean).meaning(
                    "First replay the steps that still hold, of your last attempt or its recording",
                ),
                Argument::optional("steps", Integer)
                    .meaning("With resume, replay at most so many, to add a check after them"),
                Argument::optional("brief", Boolean)
                    .meaning("Leave out the instructions, which you have read"),
            ],
        },
    ];
    for mut tool in agent_tools(true, DisplayKind::Graphical) {
        let test = Argument::required("test", Text).meaning("A test that start-test has opened");
        tool.arguments.insert(0, test);
        tools.push(tool);
    }
    tools
}

/// The tools that a step of a script can use.
pub fn step_tools() -> Vec<Tool> {
    let mut tools = action_tools();
    tools.push(check_tool());
    tools
}

/// The two verdicts, which are all that a review can call.
pub fn review_tools() -> Vec<Tool> {
    vec![
        Tool {
            name: "pass-test",
            description: "End the test: every expectation holds.",
            arguments: vec![prose("reason")],
        },
        Tool {
            name: "fail-test",
            description: "End the test: say what differs.",
            arguments: vec![prose("reason")],
        },
    ]
}

/// An argument for a model's free text. A long text is cut short instead of refused.
fn prose(name: &'static str) -> Argument {
    Argument::required(name, Text).longest(usize::MAX)
}

/// The arguments that name a place for the mouse, and then `others`.
fn with_place(others: [Argument; 2]) -> Vec<Argument> {
    let mut arguments = vec![Argument::optional("text", Text)];
    arguments.extend(["row", "column", "window"].map(|name| Argument::optional(name, Integer)));
    arguments.extend(others);
    arguments
}

fn action_tools() -> Vec<Tool> {
    vec![
        Tool {
            name: "send-keys",
            description: "Press keys, in kbd notation: C-x C-f, RET, SPC, <down>.",
            arguments: vec![
                Argument::required("keys", Text),
                Argument::optional("quit_after", Wait).meaning("Seconds until C-g"),
            ],
        },
        Tool {
            name: "type-text",
            description: "Type text, key by key. A newline is RET.",
            arguments: vec![Argument::required("text", Text)],
        },
        Tool {
            name: "run-command",
            description: "Run a command, as M-x does.",
            arguments: vec![Argument::required("command", Text)],
        },
        Tool {
            name: "eval-elisp",
            description: "Evaluate Lisp in the selected buffer.",
            arguments: vec![Argument::required("code", Text).longest(LONGEST_LISP)],
        },
        Tool {
            name: "sleep",
            description: "Wait. A check waits better.",
            arguments: vec![Argument::required("seconds", Wait)],
        },
        Tool {
            name: "skip-time",
            description: "Let time pass at once. Timers run.",
            arguments: vec![Argument::required("seconds", Seconds)],
        },
        Tool {
            name: "paste",
            description: "Paste text.",
            arguments: vec![Argument::required("text", Text)],
        },
        Tool {
            name: "focus",
            description: "Focus a frame (from 0), or another application.",
            arguments: vec![
                Argument::optional("frame", Integer),
                Argument::optional("away", Boolean),
            ],
        },
        Tool {
            name: "open-frame",
            description: "Open a frame with emacsclient.",
            arguments: vec![Argument::optional("display", Text).meaning("terminal or graphical")],
        },
        Tool {
            name: "click",
            description: "Click on text, also in a menu or a bar, or on a row and column of a \
                          window. Follows links.",
            arguments: with_place([
                Argument::optional("button", Integer).meaning("1 to 3"),
                Argument::optional("count", Integer).meaning("2 for a double click"),
            ]),
        },
        Tool {
            name: "mouse",
            description: "One part of a gesture, placed as for click.",
            arguments: with_place([
                Argument::required("action", Text)
                    .meaning("press, move, release, wheel-up or wheel-down"),
                Argument::optional("button", Integer),
            ]),
        },
        Tool {
            name: "restart-emacs",
            description: "Restart Emacs in the same home folder.",
            arguments: Vec::new(),
        },
        Tool {
            name: "resize",
            description: "Resize the frame.",
            arguments: vec![
                Argument::required("width", Integer),
                Argument::required("height", Integer),
            ],
        },
    ]
}

fn check_tool() -> Tool {
    Tool {
        name: "check",
        description: "Prove one expectation. Waits until all its evidence is true at once. Texts \
                      are literal. Most are like {\"expectation\": \"fig is chosen\", \"rows\": \
                      [\"fig\", \"plum\"], \"pin\": true}.",
        arguments: vec![
            Argument::required("expectation", Text).meaning("What it proves, briefly"),
            Argument::optional("rows", Texts)
                .meaning("Whole consecutive rows of one window; ⟨*⟩ is any text"),
            Argument::optional("pin", Boolean).meaning(
                "Also keep their look. Marks: «a:style», «b#with background», fill →, cursor ‸",
            ),
            Argument::optional("shows", Text).meaning("Text on the screen, also if it wraps"),
            Argument::optional("hides", Text).meaning("Text that is not on it"),
            Argument::optional("in_order", Texts).meaning("Texts of one window, in order"),
            Argument::optional("matches", Text).meaning(
                "A regular expression (Rust's) for a window's rows; ^ and $ match at each",
            ),
            Argument::optional("lacks", Text).meaning("One that must not match"),
            Argument::optional("highlighted", Text).meaning("Text inside a highlight"),
            Argument::optional("styled", Text).meaning("Text drawn in face or style"),
            Argument::optional("face", Text),
            Argument::optional("style", Text).meaning(
                "Some of [not] bold, italic, underline, strike-through, inverse; foreground or \
                 background with #rrggbb or default. For styled or highlighted",
            ),
            Argument::optional("plain", Text).meaning("Text in the default face"),
            Argument::optional("cursor_line", Text).meaning("Text on the cursor's line"),
            Argument::optional("cursor", Text).meaning("box, bar, underline, hollow or hidden"),
            Argument::optional("window", Integer)
                .meaning("Only this window; the minibuffer follows the last"),
            Argument::optional("elisp", Text)
                .meaning("A pure form that returns non-nil")
                .longest(LONGEST_LISP),
            Argument::optional("survives", Boolean).meaning("No hang or crash in the last action"),
            Argument::optional("exits", Boolean).meaning("The last action ended Emacs"),
            Argument::optional("file", Text).meaning("A glob under ~. Texts are then of that file"),
            Argument::optional("no_file", Text),
            Argument::optional("faster_than", Wait).meaning("Most seconds for the last action"),
            Argument::optional("timeout", Wait).meaning("Seconds; 2 by default"),
        ],
    }
}
