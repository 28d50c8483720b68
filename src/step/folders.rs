//! The folders of this machine, and the names that stand for them, such as `⟨project⟩`.

use super::Action;
use regex::{NoExpand, Regex};
use screen::Screen;
use serde_json::Value;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// The folders that have names. The longest path comes first, so that a folder inside another
/// keeps its own name.
#[derive(Debug, Clone, Default)]
pub struct NamedFolders(Vec<NamedFolder>);

/// One spelling of a folder's path. A path with a link in it has two.
#[derive(Debug, Clone)]
struct NamedFolder {
    path: String,
    name: String,
    /// Whether the links in the path have been followed.
    is_resolved: bool,
}

/// The language in which an argument of an action is written.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Text,
    Pattern,
    Lisp,
}

impl NamedFolders {
    /// Names `project`, and those folders of `load_path` that are outside it.
    pub fn new<'a>(project: &Path, load_path: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut folders = Self::default();
        folders.add(project, "project");
        for library in load_path {
            if !library.starts_with(project) {
                // The last part of the path is the same on other machines.
                let last_part = library.file_name().unwrap_or_default();
                folders.add(library, &last_part.to_string_lossy());
            }
        }
        folders
    }

    /// These folders, and the folder `root` of a child.
    pub fn with_child(&self, root: &Path) -> Self {
        let mut folders = self.clone();
        folders.add(root, "child");
        folders
    }

    fn add(&mut self, folder: &Path, name: &str) {
        let as_given: PathBuf = folder.components().collect();
        let resolved = folder.canonicalize().ok().filter(|path| *path != as_given);
        let spellings = [(Some(as_given), false), (resolved, true)];
        for (path, is_resolved) in spellings {
            self.0.extend(path.map(|path| NamedFolder {
                path: path.display().to_string(),
                name: format!("⟨{name}⟩"),
                is_resolved,
            }));
        }
        self.0.sort_by_key(|folder| Reverse(folder.path.len()));
    }

    /// `text` with names in place of paths.
    pub fn hide(&self, text: &str) -> String {
        self.hide_as(Syntax::Text, text)
    }

    /// `action` with names in place of paths.
    pub fn hide_in_action(&self, action: &Action) -> Action {
        rewrite_action(action, &|syntax, text| self.hide_as(syntax, text))
    }

    fn hide_as(&self, syntax: Syntax, text: &str) -> String {
        let mut text = text.to_owned();
        if text.contains('/') {
            for folder in &self.0 {
                text = folder.hide_in(&folder.unescape_in(syntax, &text));
            }
        }
        text
    }

    /// `text` with paths in place of names, spelled as on `screen` if that shows them.
    pub fn restore(&self, text: &str, screen: &Screen) -> String {
        self.restore_as(Syntax::Text, text, screen)
    }

    /// The same for each argument of `action`, in which a path stays plain text.
    pub fn restore_in_action(&self, action: &Action, screen: &Screen) -> Action {
        rewrite_action(action, &|syntax, text| {
            self.restore_as(syntax, text, screen)
        })
    }

    fn restore_as(&self, syntax: Syntax, text: &str, screen: &Screen) -> String {
        let mut text = text.to_owned();
        if !text.contains('⟨') {
            return text;
        }
        let view = screen.whole_view();
        let shown = self.0.iter().filter(|folder| view.shows(&folder.path));
        let as_given = self.0.iter().filter(|folder| !folder.is_resolved);
        for folder in shown.chain(as_given) {
            text = text.replace(&folder.name, &syntax.escape(&folder.path));
        }
        text
    }
}

impl NamedFolder {
    /// `text` with the path spelled plainly, wherever it has backslashes that `syntax` asks for.
    fn unescape_in(&self, syntax: Syntax, text: &str) -> String {
        if syntax == Syntax::Text || !text.contains('\\') || self.is_on_every_machine() {
            return text.to_owned();
        }
        let perhaps_escaped = |c: char| match c.is_alphanumeric() {
            true => c.to_string(),
            false => format!(r"\\?{}", regex::escape(&c.to_string())),
        };
        let pattern: String = self.path.chars().map(perhaps_escaped).collect();
        let path = Regex::new(&pattern).expect("each character is escaped");
        path.replace_all(text, NoExpand(&self.path)).into_owned()
    }

    fn is_on_every_machine(&self) -> bool {
        ["/", "/tmp"].contains(&self.path.as_str())
    }

    fn hide_in(&self, text: &str) -> String {
        if self.is_on_every_machine() {
            return text.to_owned();
        }
        if self.path.matches('/').count() > 1 {
            return text.replace(&self.path, &self.name);
        }
        // A name such as /app is also part of others, such as /apples and ~/app.
        let is_in_name = |c: char| c.is_alphanumeric() || "_-~⟩".contains(c);
        let mut hidden = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once(&self.path) {
            hidden += before;
            let is_whole = !hidden.ends_with(is_in_name) && !after.starts_with(is_in_name);
            hidden += if is_whole { &self.name } else { &self.path };
            rest = after;
        }
        hidden + rest
    }
}

impl Syntax {
    fn of_argument(name: &str) -> Self {
        match name {
            "matches" | "lacks" => Self::Pattern,
            "code" | "elisp" => Self::Lisp,
            _ => Self::Text,
        }
    }

    /// `path` as this language writes plain text. In Lisp a path stands inside a string.
    fn escape(self, path: &str) -> String {
        match self {
            Self::Text => path.to_owned(),
            Self::Pattern => regex::escape(path),
            Self::Lisp => path.replace('\\', r"\\").replace('"', r#"\""#),
        }
    }
}

fn rewrite_action(action: &Action, rewrite: &dyn Fn(Syntax, &str) -> String) -> Action {
    let (tool, arguments) = action.parts();
    let mut rewritten = arguments.clone();
    for (name, value) in &mut rewritten {
        rewrite_texts(value, &|text| rewrite(Syntax::of_argument(name), text));
    }
    if rewritten == arguments {
        return action.clone();
    }
    Action::from_parts(&tool, rewritten).unwrap_or_else(|_| action.clone())
}

fn rewrite_texts(value: &mut Value, rewrite: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = rewrite(text),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| rewrite_texts(item, rewrite)),
        _ => {}
    }
}
