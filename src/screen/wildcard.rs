//! The wildcard of `rows`, which stands for any text in any style.

use super::words::words;
use std::ops::Range;

pub const WILDCARD: &str = "⟨*⟩";

/// The bytes of `row` that each wildcard of `pattern` stands for, if `row` reads as `pattern`.
/// The last may end one blank past the row, since a row has lost the blanks at its end.
pub(super) fn exact_spans(pattern: &str, row: &str) -> Option<Vec<Range<usize>>> {
    let spans_in = |row: &str| {
        let mut literals =
            Vec::from_iter(pattern.trim_end_matches(' ').split(WILDCARD)).into_iter();
        let (first, last) = (literals.next()?, literals.next_back()?);
        let end = first.len() + row.strip_prefix(first)?.strip_suffix(last)?.len();
        let (mut spans, mut start) = (Vec::new(), first.len());
        for literal in literals {
            let found = start + row[start..end].find(literal)?;
            spans.push(start..found);
            start = found + literal.len();
        }
        spans.push(start..end);
        Some(spans)
    };
    let has_open_end = pattern.trim_end_matches(' ').ends_with(WILDCARD);
    spans_in(row).or_else(|| spans_in(&format!("{row} ")).filter(|_| has_open_end))
}

/// The same for a `row` that differs from `pattern`, in as few words as can be.
pub(super) fn likely_spans(pattern: &str, row: &str) -> Vec<Range<usize>> {
    // A word that has become another is likelier than one that has gone while another has come.
    const REPLACING: usize = 2;
    const ADDING_OR_DROPPING: usize = 3;
    let drawn = words(row);
    let starts = drawn.iter().scan(0, |end, word| {
        Some(std::mem::replace(end, *end + word.len()))
    });
    let offsets = Vec::from_iter(starts.chain([row.len()]));
    // For each count of drawn words: the cost of the pattern so far, and its wildcards' spans.
    let mut best =
        Vec::from_iter((0..offsets.len()).map(|count| (count * ADDING_OR_DROPPING, vec![])));
    for (number, literal) in pattern.split(WILDCARD).enumerate() {
        if number > 0 {
            let absorbing = |end: usize| {
                let start = (0..=end).min_by_key(|start| best[*start].0).unwrap_or(end);
                let span = std::iter::once(offsets[start]..offsets[end]);
                (
                    best[start].0,
                    best[start].1.iter().cloned().chain(span).collect(),
                )
            };
            best = (0..offsets.len()).map(absorbing).collect();
        }
        for word in words(literal) {
            let mut next = vec![(best[0].0 + ADDING_OR_DROPPING, best[0].1.clone())];
            for (index, other) in drawn.iter().enumerate() {
                let pairing = if word == *other { 0 } else { REPLACING };
                let ways = [
                    (pairing, &best[index]),
                    (ADDING_OR_DROPPING, &best[index + 1]),
                    (ADDING_OR_DROPPING, &next[index]),
                ];
                let cheapest = ways
                    .map(|(cost, way)| (cost + way.0, &way.1))
                    .into_iter()
                    .min_by_key(|way| way.0);
                let (cost, spans) = cheapest.expect("there are three ways");
                next.push((cost, spans.clone()));
            }
            best = next;
        }
    }
    best.pop().unwrap_or_default().1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covered(row: &str, spans: Vec<Range<usize>>) -> Vec<String> {
        let padded = format!("{row} ");
        spans
            .into_iter()
            .map(|span| padded[span].to_owned())
            .collect()
    }

    #[test]
    fn a_wildcard_stands_for_any_text_and_the_rest_of_the_row_is_whole() {
        let exact =
            |pattern, row| exact_spans(pattern, row).map(|spans| covered(row, spans).join("|"));
        assert_eq!(exact("⟨*⟩6:⟨*⟩x", " 6:x").unwrap(), " |");
        assert_eq!(exact("⟨*⟩6:⟨*⟩x", "6: x").unwrap(), "| ");
        assert_eq!(exact("é: ⟨*⟩", "é:").unwrap(), "");
        for (pattern, row) in [
            ("⟨*⟩: 1", "Sum: 11"),
            ("ab⟨*⟩bc", "abc"),
            ("a⟨*⟩", "ba"),
            ("a", "a"),
        ] {
            assert_eq!(exact(pattern, row), None, "{pattern}");
        }
    }

    #[test]
    fn a_wildcard_does_not_swallow_a_word_that_has_changed() {
        let likely = |pattern, row| covered(row, likely_spans(pattern, row));
        assert_eq!(
            likely("⟨*⟩ Total: 1", "Dec 30 12:03 Sum: 1"),
            ["Dec 30 12:03"]
        );
        assert_eq!(likely("⟨*⟩: 1", "The sum: 11"), ["The sum"]);
        assert_eq!(likely("fig ⟨*⟩ left", "plum 3 of 4 remain"), ["3 of 4"]);
    }
}
