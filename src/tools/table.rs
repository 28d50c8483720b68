//! Every tool's name, description and arguments.

use super::schema::Kind::{Integer, Seconds, Text, Texts};
use super::schema::{Argument, Tool};

/// The most characters of Lisp in one call.
const LONGEST_LISP: usize = 200_000;

/// The tools of the model that drives a test. Without `allow_eval`, none of them takes Lisp.
pub fn agent_tools(allow_eval: bool) -> Vec<Tool> {
    let mut tools = action_tools();
    tools.push(check_tool());
    tools.push(Tool {
        name: "suggest-improvement",
        description: "Note something that would confuse the package's users.",
        arguments: vec![prose("suggestion")],
    });
    tools.extend(review_tools());
    tools.push(Tool {
        name: "give-up",
        description: "End the test as an error: the description cannot be tested here.",
        arguments: vec![prose("reason")],
    });
    if !allow_eval {
        tools.retain(|tool| tool.name != "eval-elisp");
        for tool in &mut tools {
            tool.arguments.retain(|argument| argument.name != "elisp");
        }
    }
    tools
}

/// The two verdicts, which are all that a review can call.
pub fn review_tools() -> Vec<Tool> {
    vec![
        Tool {
            name: "pass-test",
            description: "End the test: checks have shown every expectation to hold.",
            arguments: vec![prose("reason")],
        },
        Tool {
            name: "fail-test",
            description: "End the test: say what was expected and what was seen.",
            arguments: vec![prose("reason")],
        },
    ]
}

/// A model's own words, which are cut instead of refused when they are long.
fn prose(name: &'static str) -> Argument {
    Argument::required(name, Text).longest(usize::MAX)
}

fn action_tools() -> Vec<Tool> {
    vec![
        Tool {
            name: "send-keys",
            description: "Press keys, in kbd notation: C-x C-f, M-x, RET, TAB, SPC, <down>.",
            arguments: vec![Argument::required("keys", Text)],
        },
        Tool {
            name: "type-text",
            description: "Type text, key by key. A newline is RET.",
            arguments: vec![Argument::required("text", Text)],
        },
        Tool {
            name: "run-command",
            description: "Run an interactive command by name.",
            arguments: vec![Argument::required("command", Text)],
        },
        Tool {
            name: "eval-elisp",
            description: "Evaluate Lisp in the selected window's buffer and print the last value.",
            arguments: vec![Argument::required("code", Text).longest(LONGEST_LISP)],
        },
        Tool {
            name: "sleep",
            description: "Wait, at most 60 seconds. A check waits better.",
            arguments: vec![Argument::required("seconds", Seconds)],
        },
        Tool {
            name: "click",
            description: "Click on text, or on a row and column of a window (the selected one by \
                          default). Follows links.",
            arguments: vec![
                Argument::optional("text", Text),
                Argument::optional("row", Integer),
                Argument::optional("column", Integer),
                Argument::optional("window", Integer),
            ],
        },
        Tool {
            name: "resize",
            description: "Resize the terminal.",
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
        description: "Prove one expectation. Waits until all the evidence that you give is true \
                      at once, and answers HOLDS or FAILS. Texts are literal and case-sensitive, \
                      with no added quotes; rows that a \\ continues are joined. Most checks are \
                      like {\"expectation\": \"a total is shown\", \"shows\": \"Total: 2\"}.",
        arguments: vec![
            Argument::required("expectation", Text).meaning("What this proves, in a few words"),
            Argument::optional("shows", Text)
                .meaning("Text on the screen; a newline in it matches a line's start or end"),
            Argument::optional("hides", Text).meaning("Text that is nowhere on the screen"),
            Argument::optional("in_order", Texts)
                .meaning("Two or more texts that one window's body shows in this order"),
            Argument::optional("highlighted", Text)
                .meaning("Text inside a highlight, such as the chosen candidate"),
            Argument::optional("style", Text).meaning(
                "That highlight's style, where only colour tells the chosen row from the rest",
            ),
            Argument::optional("cursor_line", Text).meaning("Text on the cursor's line"),
            Argument::optional("window", Integer)
                .meaning("Look only in this window; the minibuffer's number follows the last"),
            Argument::optional("elisp", Text)
                .meaning("A form without side effects that returns non-nil")
                .longest(LONGEST_LISP),
            Argument::optional("timeout", Seconds).meaning("Seconds to wait; 2 by default"),
        ],
    }
}
