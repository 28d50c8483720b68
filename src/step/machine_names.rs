//! The names of the user and of the host, which no check may rely on.

use super::{Check, WantedRows};
use crate::text::quoted;
use screen::WILDCARD;
use serde::Deserialize;
use serde_json::Value;

/// The user's names, that of the user's group, and the host's, as the child has them.
#[derive(Debug, Default, Clone, Deserialize)]
pub struct MachineNames(Vec<String>);

impl MachineNames {
    /// `rows` with a wildcard in place of each name, unless nothing else would be left of them.
    ///
    /// A name that the `test` itself has in its words may be the package's own word, and stays.
    pub fn hidden_in(&self, rows: &[String], test: &str) -> Vec<String> {
        let mut names = Vec::from_iter(
            self.0
                .iter()
                .filter(|name| places_of(name, test).is_empty()),
        );
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let hide = |row: &String| {
            let hidden = names
                .iter()
                .fold(row.clone(), |row, name| with_wildcard(&row, name));
            // The columns of a listing are as wide as their names.
            let pieces = Vec::from_iter(hidden.split(WILDCARD));
            let is_gap = |index: &usize| {
                (1..pieces.len() - 1).contains(index) && pieces[*index].trim().is_empty()
            };
            let kept = (0..pieces.len())
                .filter(|index| !is_gap(index))
                .map(|index| pieces[index]);
            Vec::from_iter(kept).join(WILDCARD)
        };
        let hidden = Vec::from_iter(rows.iter().map(hide));
        let has_text = |row: &String| !row.replace(WILDCARD, "").trim().is_empty();
        if hidden.iter().any(has_text) {
            hidden
        } else {
            rows.to_vec()
        }
    }

    /// `check` with [wildcards](Self::hidden_in) in its rows, if those have no marks yet.
    pub fn hidden_in_check(&self, check: &Check, test: &str) -> Check {
        match check.rows() {
            Some(WantedRows::Texts(rows)) => {
                check.with_rows(&WantedRows::Texts(self.hidden_in(rows, test)))
            }
            Some(WantedRows::ToPin(rows)) => {
                check.with_rows(&WantedRows::ToPin(self.hidden_in(rows, test)))
            }
            Some(WantedRows::Pinned { .. }) | None => check.clone(),
        }
    }

    /// A sentence on the first name that the evidence of `check` has.
    pub fn warning_on(&self, check: &Check) -> Option<String> {
        let mut arguments = check.arguments();
        arguments.remove("expectation");
        let items = arguments.values().flat_map(|value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), |all| all)
        });
        let texts = Vec::from_iter(items.filter_map(Value::as_str)).join("\n");
        let name = self
            .0
            .iter()
            .find(|name| !places_of(name, &texts).is_empty())?;
        Some(format!(
            "{} is the name of this machine or of its user, so the check may fail elsewhere.",
            quoted(name)
        ))
    }
}

/// The bytes at which `name` starts in `text`, as a word of its own.
fn places_of(name: &str, text: &str) -> Vec<usize> {
    let is_in_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let places = text.match_indices(name).map(|(start, _)| start);
    let stands_alone = |start: &usize| {
        !text[..*start].ends_with(is_in_word) && !text[start + name.len()..].starts_with(is_in_word)
    };
    places
        .filter(|start| !name.is_empty() && stands_alone(start))
        .collect()
}

/// `row` with a wildcard for each `name`, and for all but one of the blanks on either side of it.
fn with_wildcard(row: &str, name: &str) -> String {
    let mut row = row.to_owned();
    for start in places_of(name, &row).into_iter().rev() {
        let (before, after) = (&row[..start], &row[start + name.len()..]);
        let blank = |is_there: bool| if is_there { " " } else { "" };
        let (left, right) = (blank(before.ends_with(' ')), blank(after.starts_with(' ')));
        row = [
            before.trim_end_matches(' '),
            left,
            WILDCARD,
            right,
            after.trim_start_matches(' '),
        ]
        .concat();
    }
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_and_its_padding_become_one_wildcard_unless_it_is_the_tests_own_or_all_there_is() {
        let names = MachineNames(["ann", "staff", "Ann Lee"].map(String::from).into());
        let hidden = |row: &str, test| names.hidden_in(&[row.to_owned()], test).concat();
        assert_eq!(
            hidden("-rw-  1 ann  staff   17 anna.txt", ""),
            "-rw-  1 ⟨*⟩ 17 anna.txt"
        );
        assert_eq!(hidden("By Ann Lee <ann@x>", ""), "By ⟨*⟩ <⟨*⟩@x>");
        assert_eq!(hidden("All staff", "List the staff."), "All staff");
        assert_eq!(hidden(" ann", ""), " ann");
    }
}
