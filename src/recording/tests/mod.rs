mod finding;
mod old_formats;
mod replay;
mod script;
mod versions;

use super::{Masks, Recording};
use crate::driver::tests::after;
use crate::spec::tests::one_test;
use crate::step::Action;

fn recorded(passed: bool, actions: impl IntoIterator<Item = Action>) -> Recording {
    let test = one_test("description: Type.");
    Recording::new(&test, &after(actions).close(), passed, &Masks::default())
}
