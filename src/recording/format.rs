//! A recording as text, and its writer. `docs/recordings.md` describes the format.

use super::heading::Heading;
use super::steps::{RecordedScreen, Recording};
use crate::step::Status;
use crate::text::{indent, quoted};
use screen::{Change, Detail, Transcript};

/// The newest format.
pub(super) const FORMAT: u64 = 2;

/// The words after `result:`. A step without that line is [`Status::Done`].
pub(super) const RESULTS: [(Status, &str); 3] = [
    (Status::Error, "error"),
    (Status::Holds, "holds"),
    (Status::Fails, "fails"),
];

impl Heading {
    fn write(&self) -> String {
        let description = indent(&self.description, "# ");
        if self.detail == Detail::Text {
            return format!("format: 1\n{description}\n");
        }
        let mut text = format!("format: {FORMAT}\n{description}\n");
        let environment = &self.environment;
        let facts = [
            ("test", &self.test),
            ("setup", &self.setup),
            ("emacs", &environment.emacs),
            ("zone", &environment.zone),
            ("locale", &environment.locale),
        ];
        for (name, value) in facts {
            text += &format!("{name}: {}\n", quoted(value));
        }
        text + &format!("styles: {}\n", self.detail == Detail::Styles)
    }
}

impl Recording {
    /// The text of the file.
    pub fn write(&self) -> String {
        let mut text = self.heading.write() + "\nstart\n";
        write_moment(&mut text, &Transcript::default(), &self.start);
        let mut screen = &self.start.screen;
        for (number, entry) in (1..).zip(&self.entries) {
            if let Some(awaited) = &entry.awaited {
                text += "\nwait for\n";
                write_changes(&mut text, screen, awaited);
                screen = awaited;
            }
            let (tool, arguments) = entry.action.parts();
            text += &format!("\nstep {number}: {tool}\n");
            for (name, value) in &arguments {
                text += &format!("  {name}: {value}\n");
            }
            if let Some((_, word)) = RESULTS.iter().find(|(status, _)| *status == entry.status) {
                text += &format!("  result: {word}\n");
            }
            write_moment(&mut text, screen, &entry.after);
            screen = &entry.after.screen;
        }
        if let Some(last_look) = &self.last_look {
            text += "\nlast look\n";
            write_changes(&mut text, screen, last_look);
        }
        let verdict = if self.passed { "passed" } else { "failed" };
        text + &format!("\nverdict: {verdict}\n")
    }
}

fn write_moment(text: &mut String, before: &Transcript, moment: &RecordedScreen) {
    for error in &moment.errors {
        *text += &format!("  lisp error: {}\n", quoted(error));
    }
    write_changes(text, before, &moment.screen);
}

fn write_changes(text: &mut String, before: &Transcript, after: &Transcript) {
    for change in before.changes_to(after) {
        let (Change::Removed(index, _) | Change::Added(index, _)) = change;
        *text += &format!("  {:>4} {}\n", index + 1, change.signed());
    }
}
