//! A test's child in the maintainer's hands, for inspecting a recording or making one by hand.

mod by_hand;
mod inspect;
mod link;
mod offers;
mod serve;
mod view;

pub use serve::{SessionOptions, serve};
