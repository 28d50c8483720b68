//! The keys, the texts and the answers that any user has, whatever the package.

/// An answer that means nothing to any package.
const JUNK: &str = "zq";

// Each list has keys of `emacs -Q`, with the names of their commands.
pub const MOTIONS: &[(&str, &str)] = &[
    ("C-n", "next-line"),
    ("C-n", "next-line"),
    ("M-4 C-n", "next-line"),
    ("C-p", "previous-line"),
    ("M-3 C-p", "previous-line"),
    ("C-f", "forward-char"),
    ("C-b", "backward-char"),
    ("M-f", "forward-word"),
    ("M-b", "backward-word"),
    ("C-a", "move-beginning-of-line"),
    ("C-e", "move-end-of-line"),
    ("M-<", "beginning-of-buffer"),
    ("M->", "end-of-buffer"),
];
pub const EDITS: &[(&str, &str)] = &[
    ("RET", "newline"),
    ("DEL", "delete-backward-char"),
    ("C-k", "kill-line"),
    ("C-_", "undo"),
    ("TAB", "indent-for-tab-command"),
];
pub const MARK_ALL: (&str, &str) = ("C-x h", "mark-whole-buffer");
pub const SET_MARK: (&str, &str) = ("C-SPC", "set-mark-command");
pub const INDENT_REGION: (&str, &str) = ("C-M-\\", "indent-region");
pub const KILL_REGION: (&str, &str) = ("C-w", "kill-region");
/// The command is disabled, and the space runs it all the same.
pub const NARROW: (&str, &str) = ("C-x n n SPC", "narrow-to-region");
pub const WIDEN: (&str, &str) = ("C-x n w", "widen");
pub const SWITCH_BUFFER: (&str, &str) = ("C-x b", "switch-to-buffer");
pub const COMPLETIONS: &[(&str, &str)] = &[
    SWITCH_BUFFER,
    ("C-x C-f", "find-file"),
    ("C-h f", "describe-function"),
    ("C-M-i", "completion-at-point"),
];
pub const WINDOW_CHANGES: &[(&str, &str)] = &[
    ("C-x 2", "split-window-below"),
    ("C-x 3", "split-window-right"),
    ("C-x o", "other-window"),
    ("C-x 1", "delete-other-windows"),
    ("C-h e", "view-echo-area-messages"),
    ("C-h l", "view-lossage"),
];
/// Keys that change a prompt's text, or its point, and leave the prompt open.
pub const PROMPT_EDITS: &[&str] = &[
    "a", "s", "e", "SPC", "TAB", "DEL", "C-b", "C-a", "C-a C-k", "M-p",
];
/// Those that cannot lead a file's name out of the child's home.
pub const FILE_PROMPT_EDITS: &[&str] = &["a", "s", "TAB"];
pub const FRAME_SIZES: &[(u64, u64)] = &[(20, 8), (40, 12), (80, 40), (150, 50)];
pub const PREFIX_ARGUMENTS: &[&str] = &["C-u", "C-u", "C-u C-u", "M-0", "M-2", "M-9", "M--"];
pub const TYPED_TEXTS: &[&str] = &[
    "a", "word ", "(", "1. ", "- ", "\"", ")", "[", "{", "'", "*", "`", "<", ":",
];
pub const PASTED_TEXTS: &[&str] = &["word", "two\nlines\n", "(a \"b", "\tcafé"];
pub const SKIPPED_SECONDS: &[f64] = &[2.0, 10.0, 60.0];
pub const ONE_KEY_ANSWERS: &[&str] = &[
    "y", "y", "n", "a", "a", "s", "q", "1", "SPC", "RET", "M-7", "C-g",
];
pub const JUNK_ANSWERS: &[&str] = &[JUNK, "a", "fig", "0", "1", "-1", "99"];
/// Names in the child's home folder. `~/` overrides the folder that a prompt starts with.
pub const FILE_ANSWERS: &[&str] = &["~/", "~/sample.txt", "~/new.txt", "~/absent/new.txt"];
