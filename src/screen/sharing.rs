//! Lets a screen share its rows with the one before. A log keeps a screen for every step, and most
//! steps change few rows.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

/// Puts one of the `earlier` rows in place of each of `rows` that is equal to it.
pub(super) fn share<'r, T: Eq + Hash + ?Sized + 'r>(
    rows: impl IntoIterator<Item = &'r mut Arc<T>>,
    earlier: impl IntoIterator<Item = &'r Arc<T>> + Clone,
) {
    // Hashing is needed only once a row has changed or moved.
    let mut all: Option<HashSet<&Arc<T>>> = None;
    let mut in_order = earlier.clone().into_iter();
    for row in rows {
        let same = in_order.next().filter(|known| *known == row).or_else(|| {
            let all = all.get_or_insert_with(|| earlier.clone().into_iter().collect());
            all.get(&*row).copied()
        });
        if let Some(same) = same {
            *row = same.clone();
        }
    }
}
