//! Runs mutation to its end, and makes a text and an exit status of that.

use super::campaign::judge_mutants;
use super::failure::MutationFailure;
use super::options::MutationOptions;
use crate::report;
use crate::report::Reporter;
use crate::results::{MutantClass, MutationResults};
use crate::spec::Test;
use crate::task::{TaskContext, TaskEnding};
use thiserror::Error;

const ALL_CHECKED: u8 = 0;
const SOME_UNCHECKED: u8 = 1;

/// Mutates against `tests`, and writes the report.
pub fn run(context: &TaskContext, options: &MutationOptions, tests: &[Test]) -> TaskEnding {
    if let Some(folder) = &options.run.report.report_folder {
        report::remove_report(folder, true);
    }
    let mut reporter = Reporter::new(&options.run.report);
    let results = match judge_mutants(context, options, tests, &mut reporter) {
        Ok(results) => results,
        Err(failure @ MutationFailure::Red(_)) => {
            let report = reporter.write_report(None).map(|line| format!("\n{line}"));
            return TaskEnding::unfinished(&format!("{failure}{}", report.unwrap_or_default()));
        }
        Err(failure) => return TaskEnding::unfinished(&failure),
    };
    let idleness = why_none_was_judged(&results, options);
    let status = match results.count(|class| matches!(class, MutantClass::Unchecked(_))) {
        _ if results.was_stopped => TaskEnding::UNFINISHED,
        // A change that has touched no code leaves nothing to doubt.
        _ if idleness.is_some_and(|why| why != Idleness::NoCodeChanged) => TaskEnding::UNFINISHED,
        0 => ALL_CHECKED,
        _ => SOME_UNCHECKED,
    };
    let idle_line = idleness.map(|why| format!("llm-test: no mutant was judged, since {why}"));
    let more_lines = idle_line
        .into_iter()
        .chain(reporter.write_report(Some(&results)));
    TaskEnding {
        text: report::mutants(
            &results,
            more_lines.collect(),
            &options.run.report.directory,
        ),
        status,
    }
}

/// Why a run that came to its end has judged no mutant.
#[derive(Debug, Clone, Copy, PartialEq, Error)]
enum Idleness {
    #[error("no line with code has changed since the revision (LLM_TEST_SINCE)")]
    NoCodeChanged,
    #[error("the files hold no code to change")]
    NoCode,
    #[error("no test reaches any")]
    NoneReached,
    #[error("those of the sample do not load")]
    NoneLoads,
    #[error("the size of the sample is 0")]
    EmptySample,
    #[error("the samples before number {0} take all that are reached (LLM_TEST_SAMPLE)")]
    SampleBeyondTheLast(usize),
}

fn why_none_was_judged(results: &MutationResults, options: &MutationOptions) -> Option<Idleness> {
    let is_judged = |class: &MutantClass| {
        matches!(
            class,
            MutantClass::Caught { .. } | MutantClass::Unchecked(_) | MutantClass::Unseen
        )
    };
    if results.was_stopped || results.count(is_judged) > 0 {
        return None;
    }
    Some(if results.judged.is_empty() && options.since.is_some() {
        Idleness::NoCodeChanged
    } else if results.judged.is_empty() {
        Idleness::NoCode
    } else if results.count(|class| matches!(class, MutantClass::DoesNotLoad)) > 0 {
        Idleness::NoneLoads
    } else if results.count(|class| matches!(class, MutantClass::NotTried)) == 0 {
        Idleness::NoneReached
    } else if options.sample_size == Some(0) {
        Idleness::EmptySample
    } else {
        Idleness::SampleBeyondTheLast(options.sample)
    })
}
