//! The options that groups and tests share: their keys, and what each may hold.

use super::mapping::Entries;
use super::reader::SpecReader;
use super::test::{Mask, Skip, SpecOptions};
use super::yaml::{Node, NodeKind, NodePlace};
use crate::text::pattern_problem;
use crate::text::{cut, quoted};
use regex::Regex;
use screen::Size;
use std::time::Duration;

/// The keys that [`SpecReader::options`] reads.
pub const OPTION_KEYS: &[&str] = &[
    "requires",
    "files",
    "init",
    "tags",
    "mask",
    "skip",
    "timeout",
    "allow-eval",
    "record",
    "strict-screens",
    "width",
    "height",
    "env",
    "now",
    "copy",
    "autoloads",
    "min-emacs",
    "max-emacs",
    "display",
    "daemon",
    "allow-network",
    "loading",
];

/// The longest name or tag. Each test repeats its group's name and tags, so this limit and
/// `MAX_NAMES` bound the memory that a file can take.
pub const MAX_NAME_CHARS: usize = 200;
const MAX_NAMES: usize = 100;

const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

impl SpecReader<'_> {
    /// The options among the `entries` of a group or a test.
    pub(super) fn options(&mut self, entries: &Entries) -> SpecOptions {
        let mut options = SpecOptions::default();
        // The fixed order decides which problems are told when there are too many.
        for &key in OPTION_KEYS {
            let Some(node) = entries.get(key) else {
                continue;
            };
            match key {
                "requires" => options.requires = self.names(key, node),
                "files" => options.files = self.files(node),
                "init" => options.init = self.init(node),
                "tags" => options.tags = self.names(key, node),
                "mask" => options.masks = self.masks(node),
                "skip" => options.skip = self.skip(node),
                "timeout" => options.timeout = self.timeout(node),
                "allow-network" => options.allow_network = self.boolean(key, node),
                "allow-eval" => options.allow_eval = self.boolean(key, node),
                "record" => options.record = self.boolean(key, node),
                "strict-screens" => options.strict_screens = self.boolean(key, node),
                "width" => options.width = self.cells(key, node, Size::WIDTHS),
                "height" => options.height = self.cells(key, node, Size::HEIGHTS),
                "env" => options.env = self.env(node),
                "now" => options.now = self.now(node),
                "copy" => options.copies = self.copies(node),
                "autoloads" => options.autoloads = self.names(key, node),
                "min-emacs" => options.min_emacs = self.version(key, node),
                "max-emacs" => options.max_emacs = self.version(key, node),
                "display" => options.display = self.display(node),
                "loading" => options.loading = self.loading(node),
                "daemon" => options.daemon = self.boolean(key, node),
                _ => unreachable!("the option `{key}` has no reader"),
            }
        }
        options
    }

    /// True or false, in any of their usual spellings.
    pub fn boolean(&mut self, key: &str, node: &Node) -> Option<bool> {
        self.parsed(key, node, "true or false", parse_boolean)
    }

    /// A boolean, or the reason to skip.
    fn skip(&mut self, node: &Node) -> Option<Skip> {
        let text = self.text("skip", node)?;
        let reason = text.trim();
        if reason.starts_with('(') && reason.ends_with(')') {
            let message = "`skip` is read as a reason, not as Lisp, so this test is always \
                           skipped; for a version of Emacs, use `min-emacs` or `max-emacs`";
            self.warn(node.place, message);
        }
        Some(match parse_boolean(reason) {
            Some(true) => Skip::Because("the spec says to skip it".to_owned()),
            Some(false) => Skip::No,
            None if reason.is_empty() => Skip::No,
            None => Skip::Because(reason.to_owned()),
        })
    }

    fn timeout(&mut self, node: &Node) -> Option<Duration> {
        let needs = format!("seconds, above 0 and at most {MAX_TIMEOUT_SECONDS}");
        self.parsed("timeout", node, &needs, |text| {
            let seconds: f64 = text.trim().parse().ok()?;
            (seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS)
                .then(|| Duration::from_secs_f64(seconds))
        })
    }

    /// A list of names, or one text with commas or spaces between them.
    pub(super) fn names(&mut self, key: &str, node: &Node) -> Vec<String> {
        let is_list = matches!(node.kind, NodeKind::List(_));
        let is_separator = |c: char| !is_list && (c == ',' || c.is_whitespace());
        let items = self.items(key, node);
        let names: Vec<String> = items
            .iter()
            .flat_map(|(_, text)| text.split(is_separator))
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect();
        let is_too_long = |name: &String| name.chars().count() > MAX_NAME_CHARS;
        if names.len() > MAX_NAMES || names.iter().any(is_too_long) {
            let message = format!(
                "`{key}` can hold {MAX_NAMES} names of {MAX_NAME_CHARS} characters at most"
            );
            self.report(node.place, message);
            return Vec::new();
        }
        names
    }

    fn init(&mut self, node: &Node) -> Option<String> {
        let mut pieces = Vec::new();
        for (place, code) in self.items("init", node) {
            if let Some(cause) = (self.check_lisp)(&code) {
                self.report(place, format!("the Lisp in `init` is unbalanced: {cause}"));
            }
            pieces.push(code);
        }
        Some(pieces.join("\n")).filter(|code| !code.trim().is_empty())
    }

    fn mask(&mut self, (place, pattern): (NodePlace, String)) -> Option<Regex> {
        match Regex::new(pattern.trim_end_matches('\n')) {
            Ok(regex) if !regex.is_match("") => Some(regex),
            Ok(_) => self.error(
                place,
                "this `mask` matches empty text; make it match at least one character",
            ),
            Err(error) => self.error(
                place,
                format!(
                    "`mask` needs a regular expression: {}",
                    pattern_problem(&error)
                ),
            ),
        }
    }

    fn masks(&mut self, node: &Node) -> Vec<Mask> {
        let items = self.items("mask", node).into_iter();
        items.filter_map(|item| self.mask(item)).map(Mask).collect()
    }
}

/// True or false, in any of their usual spellings.
pub fn parse_boolean(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "y" | "t" | "1" => Some(true),
        "false" | "no" | "off" | "n" | "nil" | "0" => Some(false),
        _ => None,
    }
}

/// The start of a wrong value, in quotes.
pub fn excerpt(text: &str) -> String {
    quoted(&cut(text, 40))
}
