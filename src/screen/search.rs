//! Finds text and styles on the screen, for checks.

use super::Screen;
use super::attributes::{Attributes, description_has};
use super::locate::NoSuchPlace;
use super::pane::{Highlight, Pane};
use super::reading::{as_read, is_read_in, normalized};
use super::style::{Plain, Style};
use super::styled_text::StyledText;
use unicode_width::UnicodeWidthStr;

/// The part of a screen that a check looks at: all but the menu bar, or one window.
pub struct View<'s> {
    pub(super) panes: &'s [Pane],
    /// The window whose cursor counts.
    pub(super) with_cursor: Option<&'s Pane>,
    tab_bar: Option<&'s StyledText>,
    tab_bar_text_in_face: &'s str,
    pub(super) plain: Plain,
}

impl Screen {
    /// A view of `window`, or of the whole screen if `window` is `None`.
    pub fn view(&self, window: Option<usize>) -> Result<View<'_>, NoSuchPlace> {
        if window.is_none() {
            return Ok(self.whole_view());
        }
        let pane = self.pane(window)?;
        Ok(View {
            panes: std::slice::from_ref(pane),
            with_cursor: Some(pane),
            tab_bar: None,
            tab_bar_text_in_face: "",
            plain: self.plain,
        })
    }

    pub fn whole_view(&self) -> View<'_> {
        View {
            panes: &self.panes,
            with_cursor: self.pane(None).ok(),
            tab_bar: self.tab_bar.as_ref().map(|bar| &bar.content),
            tab_bar_text_in_face: &self.tab_bar_text_in_face,
            plain: self.plain,
        }
    }
}

impl View<'_> {
    /// Where the text of this view is, in words.
    pub fn whereabouts(&self) -> &'static str {
        match self.with_cursor {
            Some(pane) if pane.is_file => "in the file",
            _ => "on the screen",
        }
    }

    /// Each stretch of text that reads as one: a window's body, or one of the bars.
    fn passages(&self) -> Vec<StyledText> {
        let mut passages: Vec<StyledText> = self.panes.iter().map(Pane::joined).collect();
        passages.extend(self.panes.iter().filter_map(Pane::unwrapped));
        passages.extend(
            self.panes
                .iter()
                .flat_map(Pane::bars)
                .map(|(_, bar)| bar.clone()),
        );
        passages.extend(self.tab_bar.cloned());
        passages
    }

    /// The lines with the blanks after them, so that a prompt matches with its final space.
    fn whole_lines(&self) -> impl Iterator<Item = &StyledText> {
        self.panes
            .iter()
            .flat_map(|pane| &pane.lines)
            .map(|line| &*line.content)
    }

    /// Whether `text` is in a window or on a bar. A newline in it matches a line's start or end.
    pub fn shows(&self, text: &str) -> bool {
        let passages = self.passages();
        let framed = passages
            .iter()
            .map(|passage| format!("\n{}\n", passage.text));
        let lines = self.whole_lines().map(|line| line.text.clone());
        framed.chain(lines).any(|drawn| is_read_in(text, &drawn))
    }

    /// The words for each fringe mark that `query`, a text or a pattern, speaks of.
    pub fn fringe_marks_meant_by(&self, query: &str) -> Vec<String> {
        let marks = self
            .panes
            .iter()
            .flat_map(|pane| pane.fringe_marks_meant_by(query));
        marks.map(|(_, words)| words).collect()
    }

    /// The length of the longest prefix of `texts` that one window or bar shows in order.
    pub fn count_in_order(&self, texts: &[String]) -> usize {
        let count_in = |mut rest: &str, texts: &[String]| {
            let is_next = |text: &&String| {
                rest.split_once(text.as_str())
                    .map(|(_, after)| rest = after)
                    .is_some()
            };
            texts.iter().take_while(is_next).count()
        };
        let spellings: Vec<String> = texts.iter().map(|text| normalized(text)).collect();
        let best_count = |passage: &StyledText| {
            count_in(&passage.text, texts).max(count_in(&as_read(&passage.text), &spellings))
        };
        self.passages().iter().map(best_count).max().unwrap_or(0)
    }

    /// The text of each window with its bars, and of the tab bar, row by row as drawn and with wrap
    /// marks. A text that is not ASCII is listed again, normalized and in reading order.
    pub fn drawn_rows(&self) -> Vec<String> {
        let mut drawn = Vec::new();
        for pane in self.panes {
            let above = [&pane.tab_line, &pane.header_line].into_iter().flatten();
            let mut rows: Vec<&str> = above.map(|bar| bar.text.as_str()).collect();
            rows.extend(pane.row_texts());
            rows.extend(pane.mode_line.iter().map(|bar| bar.text.as_str()));
            drawn.push(rows.join("\n"));
        }
        drawn.extend(self.tab_bar.map(|bar| bar.text.clone()));
        let foreign = drawn.iter().filter(|rows| !rows.is_ascii());
        let readings: Vec<String> = foreign.map(|rows| as_read(rows)).collect();
        drawn.extend(readings);
        drawn
    }

    /// The highlighted texts, or those whose style holds `style`. Runs that touch count as one.
    pub fn highlighted(&self, style: Option<&str>) -> Vec<String> {
        let has_style =
            |run: &&Highlight| style.is_none_or(|style| description_has(&run.style, style));
        let touch =
            |a: &&Highlight, b: &&Highlight| a.row == b.row && a.columns.end == b.columns.start;
        let padded = |run: &&Highlight| {
            let blanks = run.columns.len().saturating_sub(run.text.width());
            run.text.clone() + &" ".repeat(blanks)
        };
        let mut texts = Vec::new();
        for pane in self.panes {
            let runs: Vec<&Highlight> = pane.highlights.iter().filter(has_style).collect();
            for touching in runs.chunk_by(touch) {
                texts.push(touching.iter().map(padded).collect());
            }
        }
        texts
    }

    /// The line that the cursor is on.
    pub fn cursor_line(&self) -> Option<&str> {
        let pane = self.with_cursor?;
        let row = pane.cursor?.row;
        let line = pane.lines.iter().find(|line| line.rows.contains(&row))?;
        Some(&line.content.text)
    }

    /// Each place at which `text` stands, as its runs of one style.
    fn occurrences(&self, text: &str) -> Vec<Vec<(String, Style)>> {
        let mut found = Vec::new();
        let mut search = |passage: &StyledText| {
            for (start, _) in passage.text.match_indices(text) {
                let runs = passage.runs_in(start..start + text.len());
                let drawn = runs.filter(|(text, _)| text.contains(|c| c != '\n'));
                found.push(
                    drawn
                        .map(|(text, style)| (text.to_owned(), style))
                        .collect(),
                );
            }
        };
        self.passages().iter().for_each(&mut search);
        self.whole_lines().for_each(&mut search);
        found
    }

    /// Whether `text` occurs somewhere with all its runs satisfying `wanted`. `wanted` gets a run's
    /// style, and its text without blanks.
    fn shows_drawn(&self, text: &str, wanted: impl Fn(Style, &str) -> bool) -> bool {
        let fits = |(text, style): &(String, Style)| wanted(*style, &without_blanks(text));
        self.occurrences(text)
            .iter()
            .any(|runs| runs.iter().all(fits))
    }

    /// A view of each window and of the tab bar, with its text that has the face of a check.
    fn parts_with_text_in_face(&self) -> impl Iterator<Item = (Self, &str)> {
        let of_pane = |index: usize| {
            let view = Self {
                panes: &self.panes[index..=index],
                tab_bar: None,
                ..*self
            };
            (view, self.panes[index].area.text_in_face.as_str())
        };
        let of_tab_bar = (
            Self {
                panes: &[],
                ..*self
            },
            self.tab_bar_text_in_face,
        );
        (0..self.panes.len()).map(of_pane).chain([of_tab_bar])
    }

    /// Whether `text` stands at several places, and is not drawn alike at all of them.
    pub fn is_drawn_variously(&self, text: &str) -> bool {
        let occurrences = self.occurrences(text);
        occurrences.iter().any(|runs| *runs != occurrences[0])
    }

    /// Whether `text` stands somewhere with all of it having `attributes`, and those of a `face`.
    /// Text that has more than the face gives must be among that to which Emacs has applied it.
    pub fn shows_styled(
        &self,
        text: &str,
        face: Option<Attributes>,
        attributes: Attributes,
    ) -> bool {
        let plain = &self.plain;
        self.parts_with_text_in_face().any(|(part, in_face)| {
            let is_applied =
                |run: &str| !in_face.is_empty() && without_blanks(in_face).contains(run);
            part.shows_drawn(text, |style, run| {
                let is_blank = run.is_empty();
                let is_in = |face: Attributes| {
                    face.hold_for(style, is_blank, plain)
                        && (face.account_for(style, is_blank, plain) || is_applied(run))
                };
                attributes.hold_for(style, is_blank, plain) && face.is_none_or(is_in)
            })
        })
    }

    /// Whether `text` stands somewhere drawn as the face `default` is.
    pub fn shows_plain(&self, text: &str) -> bool {
        self.shows_drawn(text, |style, run| match run.is_empty() {
            true => self.plain.describe_blank(style).is_none(),
            false => self.plain.describe(style).is_none(),
        })
    }

    /// Describes in words how `attributes` change plain text. Returns `None` if they change
    /// nothing.
    pub fn describe(&self, attributes: &Attributes) -> Option<String> {
        self.plain.describe(attributes.applied_to(self.plain.style))
    }

    /// The runs of the first place at which `text` stands, each with the words for its style.
    pub fn styles_of(&self, text: &str) -> Option<Vec<(String, String)>> {
        let words = |style| {
            self.plain
                .describe(style)
                .unwrap_or_else(|| "plain".to_owned())
        };
        let runs = self.occurrences(text).into_iter().next()?;
        Some(
            runs.into_iter()
                .map(|(text, style)| (text, words(style)))
                .collect(),
        )
    }

    /// The line with the part that the fewest edits turn into `text`.
    ///
    /// A mode line is long and has a little of everything, so it must be near to be taken.
    pub fn nearest(&self, text: &str) -> Option<String> {
        let letters = |text: &str| Vec::from_iter(text.trim().to_lowercase().chars().take(500));
        let wanted = letters(text);
        let is_mode_line = |line: &str| {
            let mut mode_lines = self.panes.iter().filter_map(|pane| pane.mode_line.as_ref());
            mode_lines.any(|own| own.text.trim_end() == line)
        };
        let distance = |line: &&str| {
            let drawn = letters(line);
            let edits = edits_within(&wanted, &drawn);
            let is_far_mode_line = is_mode_line(line) && 3 * edits > wanted.len();
            (is_far_mode_line, edits, drawn.len().abs_diff(wanted.len()))
        };
        let passages = self.passages();
        let lines = passages
            .iter()
            .flat_map(|passage| passage.text.lines())
            .map(str::trim_end);
        lines
            .filter(|line| !line.is_empty())
            .min_by_key(distance)
            .map(str::to_owned)
    }

    /// A buffer that has more text than its window shows.
    pub fn partial_buffer(&self) -> Option<&str> {
        let mut areas = self.panes.iter().map(|pane| &pane.area);
        let area = areas.find(|area| area.partial && area.mode_line)?;
        Some(&area.buffer)
    }
}

/// The fewest insertions, deletions and replacements that turn some part of `line` into `wanted`.
fn edits_within(wanted: &[char], line: &[char]) -> usize {
    // For each end of a part: the edits to the characters of `wanted` so far. It may start
    // anywhere.
    let mut costs = vec![0; line.len() + 1];
    for character in wanted {
        let mut next = vec![costs[0] + 1];
        for (index, drawn) in line.iter().enumerate() {
            let paired = costs[index] + usize::from(drawn != character);
            next.push(paired.min(costs[index + 1] + 1).min(next[index] + 1));
        }
        costs = next;
    }
    costs.into_iter().min().unwrap_or_default()
}

/// `text` in a form that is the same however it is wrapped, padded or composed.
fn without_blanks(text: &str) -> String {
    normalized(text).split_whitespace().collect()
}
