//! A buffer's text with its point, its region and its narrowing.

/// Positions count characters from 0.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct MarkedText {
    pub text: String,
    pub point: usize,
    /// The mark, if the region is active.
    pub mark: Option<usize>,
    /// The start and the end of what is accessible, if that is not all.
    pub narrowing: Option<(usize, usize)>,
}

impl MarkedText {
    pub fn line_count(&self) -> usize {
        self.text.split_inclusive('\n').count()
    }

    /// The index of the line with point.
    pub fn line_of_point(&self) -> usize {
        let before = self.text.chars().take(self.point);
        let last = self.line_count().saturating_sub(1);
        last.min(before.filter(|character| *character == '\n').count())
    }

    /// This text with only the lines at the `kept` indexes. Each position stays by its text, or
    /// else where that has stood.
    pub fn with_lines(&self, kept: &[usize]) -> Self {
        let lines = || self.text.split_inclusive('\n').enumerate();
        let moved = |position: usize| {
            let (mut line_start, mut kept_before) = (0, 0);
            for (index, line) in lines() {
                let length = line.chars().count();
                if kept.contains(&index) {
                    kept_before += position.saturating_sub(line_start).min(length);
                }
                line_start += length;
            }
            kept_before
        };
        let kept_lines = lines().filter(|(index, _)| kept.contains(index));
        Self {
            text: kept_lines.map(|(_, line)| line).collect(),
            point: moved(self.point),
            mark: self.mark.map(moved),
            narrowing: self
                .narrowing
                .map(|(start, end)| (moved(start), moved(end))),
        }
    }
}
