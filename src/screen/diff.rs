//! What differs between two snapshots.
//!
//! A diff has the shape of a snapshot with only the members that changed. `null` removes a member.
//! `windows` and `lines` may be objects from an index to what changed there, with `length` if that
//! changed.

use serde_json::{Map, Value};

pub(super) type Object = Map<String, Value>;

/// The members of `new` that differ from those of `old`.
pub fn diff(old: &Object, new: &Object) -> Object {
    let mut changes = Object::new();
    for (name, now) in new {
        let before = old.get(name).unwrap_or(&Value::Null);
        // Errors are events: the same one again is news.
        if before != now || name == "errors" {
            changes.insert(name.clone(), member(name, before, now));
        }
    }
    let gone = old
        .iter()
        .filter(|(name, before)| !before.is_null() && !new.contains_key(*name));
    changes.extend(gone.map(|(name, _)| (name.clone(), Value::Null)));
    changes
}

/// The change of one member: its own diff if that is shorter, or else its new value.
fn member(name: &str, before: &Value, now: &Value) -> Value {
    match (name, before, now) {
        ("minibuffer", Value::Object(before), Value::Object(now)) => diff(before, now).into(),
        ("windows" | "lines", Value::Array(before), Value::Array(items)) => {
            let changes = Value::from(by_index(before, items));
            if changes.to_string().len() < now.to_string().len() {
                changes
            } else {
                now.clone()
            }
        }
        _ => now.clone(),
    }
}

fn by_index(before: &[Value], now: &[Value]) -> Object {
    let mut changes = Object::new();
    for (index, item) in now
        .iter()
        .enumerate()
        .filter(|&(index, item)| before.get(index) != Some(item))
    {
        let change = match (before.get(index), item) {
            (Some(Value::Object(before)), Value::Object(item)) => diff(before, item).into(),
            _ => item.clone(),
        };
        changes.insert(index.to_string(), change);
    }
    if before.len() != now.len() {
        changes.insert("length".into(), now.len().into());
    }
    changes
}
