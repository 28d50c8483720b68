//! `llm-test init`: takes a package from nothing to a green test and a workflow for CI.

mod first_test;
mod run;
mod workflow;

pub use run::{InitOptions, run};
