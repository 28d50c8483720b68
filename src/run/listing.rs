//! Lists tests with their places and their recordings.

use crate::recording::{Finder, Whereabouts};
use crate::spec::Test;
use crate::text::relative;
use screen::Size;
use std::path::Path;

/// A line for each of `tests`. `usual_size` is the frame's, and files are named from `base`.
pub fn list(tests: &[Test], usual_size: Size, base: &Path) -> Vec<String> {
    let finder = Finder::default();
    let line = |test: &Test| {
        let state = match test.skip() {
            Some(reason) => format!("skipped: {reason}"),
            None if !test.record() => "never recorded (record: false)".to_owned(),
            None => match finder.find(test, usual_size) {
                Whereabouts::Current(file) => format!("recorded in {}", relative(&file.path, base)),
                Whereabouts::Outdated(file) => {
                    format!(
                        "changed since it was recorded in {}",
                        relative(&file.path, base)
                    )
                }
                Whereabouts::Unsure(_) | Whereabouts::Nowhere => "no recording".to_owned(),
            },
        };
        format!("{}  {}  {state}", test.name, test.location(base))
    };
    tests.iter().map(line).collect()
}
