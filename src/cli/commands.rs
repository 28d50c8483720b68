//! The table of the commands.

use serde::Deserialize;

/// The part of the work that a setting bears on.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// Where the specs are, and how their children start.
    Child,
    /// Which tests are taken, and where their results go.
    Suite,
    Mode,
    Model,
    Exploring,
    Mutation,
}

impl Topic {
    /// The heading of its options in `--help`.
    pub fn heading(self) -> &'static str {
        match self {
            Self::Suite | Self::Mode => "Options",
            Self::Child => "The Emacs under test",
            Self::Model => "The model",
            Self::Exploring => "Exploring and comparing",
            Self::Mutation => "Mutation",
        }
    }
}

/// What may follow a command's options.
#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    None,
    /// Patterns, with `--watch`, `--last-failed` and any number of `--emacs`.
    TestsToRun,
    /// Patterns, with any number of `--emacs`.
    TestsToAccept,
    Patterns,
    Revision,
    Folders,
    Shell,
}

pub struct CommandFacts {
    pub name: &'static str,
    pub summary: &'static str,
    /// What `--help` adds to the summary.
    pub details: &'static str,
    pub example: &'static str,
    pub operands: Operands,
    pub topics: &'static [Topic],
}

use Topic::{Child, Exploring, Mode, Model, Mutation, Suite};

/// In the order in which a newcomer needs them.
pub const COMMANDS: &[CommandFacts] = &[
    CommandFacts {
        name: "init",
        summary: "Write a first test and a CI workflow for the package in this folder",
        details: "It needs no model, and overwrites nothing.",
        example: "llm-test init",
        operands: Operands::None,
        topics: &[Child],
    },
    CommandFacts {
        name: "run",
        summary: "Run the tests",
        details: "Each test replays its script. A model, if one is named, records new tests.\n\
                  The status is 0, or 1 if a test is red, or 2 for a wrong use or a bad spec.",
        example: "llm-test run brew llm-tests/steep.yaml:12",
        operands: Operands::TestsToRun,
        topics: &[Suite, Mode, Child, Model],
    },
    CommandFacts {
        name: "explore",
        summary: "Press generated keys in the package, and list what breaks",
        details: "It needs no spec and no model. With patterns, it starts only from those tests.\n\
                  The status is 0, or 1 if a finding is new, or 2 if nothing could be explored.",
        example: "llm-test explore --actions 500 --save",
        operands: Operands::Patterns,
        topics: &[Exploring, Suite, Child],
    },
    CommandFacts {
        name: "compare",
        summary: "Show what your changes since a git revision do to the screen",
        details: "It needs no spec and no model, and leaves the repository as it is.\n\
                  The status is 0, or 1 if a change breaks something, or 2 if it cannot compare.",
        example: "llm-test compare main",
        operands: Operands::Revision,
        topics: &[Exploring, Suite, Child],
    },
    CommandFacts {
        name: "accept",
        summary: "Follow an intended change, with one key for each check that fails",
        details: "a accepts what stands there now, and v does so for this version of Emacs.\n\
                  e opens the script in EDITOR, s skips the check, and q stops.\n\
                  Unless standard input is a terminal, each answer is a line.\n\
                  The status is 0 if all tests are green at the end, and otherwise 1.",
        example: "llm-test accept",
        operands: Operands::TestsToAccept,
        topics: &[Suite, Child],
    },
    CommandFacts {
        name: "record",
        summary: "Have a model carry tests out, and save their scripts",
        details: "This replaces the scripts that the tests have. `run` records only new tests.",
        example: "llm-test record --model anthropic/MODEL steep/brew",
        operands: Operands::TestsToRun,
        topics: &[Suite, Model, Child],
    },
    CommandFacts {
        name: "update",
        summary: "Bring recordings up to date, as cheaply as can be",
        details: "It saves today's screens, and follows renamed tests, with no model.\n\
                  If a model is named, that mends the scripts which fail.",
        example: "llm-test update",
        operands: Operands::TestsToRun,
        topics: &[Suite, Model, Child],
    },
    CommandFacts {
        name: "mutate",
        summary: "Plant small bugs, and list those that no test catches",
        details: "Your files are never written.\n\
                  The status is 0, or 1 if a mutant is unchecked, or 2 if none could be judged.",
        example: "llm-test mutate --since main",
        operands: Operands::Patterns,
        topics: &[Mutation, Suite, Child],
    },
    CommandFacts {
        name: "coverage",
        summary: "List the commands, keys and options that no test uses",
        details: "The status is 0, or 2 if the suite is red.",
        example: "llm-test coverage --explore steep.el",
        operands: Operands::Patterns,
        topics: &[Suite, Exploring, Child],
    },
    CommandFacts {
        name: "list",
        summary: "List the tests, with their places and recordings",
        details: "",
        example: "llm-test list llm-tests/steep.yaml",
        operands: Operands::Patterns,
        topics: &[Child],
    },
    CommandFacts {
        name: "prune",
        summary: "Delete the recordings that no test uses",
        details: "One that a test could be updated from stays, as does one that cannot be read.",
        example: "llm-test prune",
        operands: Operands::None,
        topics: &[Child],
    },
    CommandFacts {
        name: "merge",
        summary: "Join the reports of several runs into one",
        details: "",
        example: "llm-test merge all shard-1 shard-2",
        operands: Operands::Folders,
        topics: &[],
    },
    CommandFacts {
        name: "mcp",
        summary: "Serve a coding agent, which can write and record tests",
        details: "It speaks the Model Context Protocol on standard input and output.",
        example: "claude mcp add llm-test -- llm-test mcp",
        operands: Operands::None,
        topics: &[Suite, Child, Model, Exploring, Mutation],
    },
    CommandFacts {
        name: "completion",
        summary: "Print the code with which a shell completes this command",
        details: "Put the example into ~/.bashrc, or with `zsh` into ~/.zshrc after compinit.",
        example: "eval \"$(llm-test completion bash)\"",
        operands: Operands::Shell,
        topics: &[],
    },
];
