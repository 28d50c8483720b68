//! Drops items from a list for as long as a bug still shows. It is pure.

/// A list from which no single item can be dropped, unless the bound was met first.
#[derive(Debug, PartialEq)]
pub struct Shrunk<T> {
    pub items: Vec<T>,
    pub has_met_bound: bool,
}

/// Shrinks `items`, with which the bug shows, in at most `most_tries` calls of `shows_bug`.
pub fn shrink<T: Clone + PartialEq, E>(
    mut items: Vec<T>,
    most_tries: usize,
    mut shows_bug: impl FnMut(&[T]) -> Result<bool, E>,
) -> Result<Shrunk<T>, E> {
    let mut tried: Vec<Vec<T>> = Vec::new();
    let mut has_met_bound = false;
    let mut is_enough = |candidate: &[T]| {
        if tried.iter().any(|known| known == candidate) {
            return Ok(false);
        }
        has_met_bound |= tried.len() == most_tries;
        if has_met_bound {
            return Ok(false);
        }
        tried.push(candidate.to_vec());
        shows_bug(candidate)
    };
    // Most bugs need only the last few steps, and short tries are cheap.
    for length in [1, 2, 4, 8, 16] {
        if length < items.len() && is_enough(&items[items.len() - length..])? {
            items.drain(..items.len() - length);
        }
    }
    let mut chunk = items.len().div_ceil(2).max(1);
    loop {
        let (before, mut start) = (items.len(), 0);
        while start < items.len() {
            let candidate = [&items[..start], &items[items.len().min(start + chunk)..]].concat();
            match is_enough(&candidate)? {
                true => items = candidate,
                false => start += chunk,
            }
        }
        if chunk == 1 && items.len() == before {
            return Ok(Shrunk {
                items,
                has_met_bound,
            });
        }
        chunk = chunk.div_ceil(2).min(items.len().div_ceil(2)).max(1);
    }
}
