//! Plain results, which runs and mutation make and which reports read.

mod library;
mod mutants;
mod survey;
mod test_result;

pub use library::{Library, Mutant, with_counters};
pub use mutants::{JudgedMutant, MutantClass, MutationResults, Remedy, TestReach, UncheckedChange};
pub use survey::Survey;
pub use test_result::{Comparison, FindingFacts, OldScreen, StepSource, TestResult, Update};

#[cfg(test)]
mod tests;
