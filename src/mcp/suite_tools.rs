//! The tools that work on all the specs.

use super::call::{McpCall, ToolError, ToolResult};
use super::served::{ServedSpecs, ServerOptions, find, full_name, read_specs, verdict};
use crate::accept::{self, GivenAnswers};
use crate::compare::{self, CompareOptions};
use crate::explore;
use crate::mutation::{self, MutationOptions};
use crate::report::Reporter;
use crate::run::{self, SharedByJobs, Suite};
use crate::search::ShownFinding;
use crate::settings::Mode;
use crate::spec::Test;
use crate::starts::ExploreOptions;
use crate::step::{Outcome, Stop};
use crate::task::{TaskContext, TaskEnding};
use crate::text::{indent, printable};
use screen::Size;
use serde::Deserialize;

/// The arguments of `list-tests` and `coverage`.
#[derive(Deserialize)]
struct NoArguments {}

/// The arguments of `run-tests`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RunArguments {
    tests: Vec<String>,
    update: bool,
}

/// The arguments of `accept`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct AcceptArguments {
    tests: Vec<String>,
    answers: String,
}

/// The arguments of `mutate`.
#[derive(Deserialize)]
struct MutateArguments {
    files: Option<Vec<String>>,
    since: Option<String>,
    mutants: Option<usize>,
}

/// The arguments of `explore` and `compare`.
#[derive(Deserialize)]
struct SearchArguments {
    revision: Option<String>,
    libraries: Option<Vec<String>>,
    actions: Option<usize>,
    seed: Option<u64>,
    save: Option<bool>,
}

pub fn list_tests(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
) -> Result<ToolResult, ToolError> {
    let NoArguments {} = call.read_arguments()?;
    let (specs, base) = (
        read_specs(context)?,
        &served.options.mutation.run.report.directory,
    );
    let folders = served.options.spec_folders.iter();
    let folders: Vec<String> = folders.map(|folder| folder.display().to_string()).collect();
    let mut lines = vec![format!(
        "The specs are the .yaml files in {}",
        folders.join(" and ")
    )];
    lines.extend(specs.warnings);
    if specs.tests.is_empty() {
        lines.push(ToolError::NoSpecs.to_string());
    }
    let ServerOptions { width, height, .. } = served.options;
    lines.extend(run::list(&specs.tests, Size { width, height }, base));
    Ok(lines.join("\n").into())
}

/// The tests with `names`, or all if there are no names.
fn chosen_tests(context: &TaskContext, names: &[String]) -> Result<Vec<Test>, ToolError> {
    let specs = read_specs(context)?;
    if specs.tests.is_empty() {
        return Err(ToolError::NoSpecs);
    }
    for name in names {
        find(&specs, name)?;
    }
    let is_chosen =
        |test: &Test| names.is_empty() || names.iter().any(|name| full_name(name) == test.name);
    Ok(specs.tests.into_iter().filter(is_chosen).collect())
}

pub fn accept(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
) -> Result<ToolResult, ToolError> {
    let AcceptArguments { tests, answers } = call.read_arguments()?;
    let (options, mut answers) = (&served.options.mutation.run, GivenAnswers::new(&answers));
    let ending = accept::run(
        context,
        options,
        &chosen_tests(context, &tests)?,
        &mut answers,
    );
    answers.told.push(ending.text);
    reply_of(TaskEnding {
        text: answers.told.join("\n"),
        ..ending
    })
}

pub fn run_tests(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
) -> Result<ToolResult, ToolError> {
    let RunArguments {
        tests: names,
        update,
    } = call.read_arguments()?;
    let tests = chosen_tests(context, &names)?;
    let options = &served.options.mutation.run;
    let mut reporter = Reporter::new(&options.report);
    let mode = if update { Mode::Update } else { Mode::Replay };
    let mut suite = Suite::start(&SharedByJobs::new(context, options), &tests, Some(mode));
    let (mut lines, mut red) = (Vec::new(), 0);
    for ended in 0..tests.len() {
        (context.progress)(format!("{ended} of {} tests have ended", tests.len()));
        let result = suite.next_result(|| ()).ok_or(Stop::Cancelled)?;
        red += usize::from(!result.is_expected());
        lines.push(verdict(&result));
        if result.is_expected() && matches!(result.outcome, Outcome::Failed(_)) {
            lines.push(indent(&printable(&result.outcome.reason()), "  "));
        }
        lines.extend(reporter.add(result).message);
    }
    lines.push(format!(
        "{} as expected, {red} unexpected",
        tests.len() - red
    ));
    lines.push(reporter.close());
    Ok(lines.join("\n").into())
}

pub fn mutate(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
) -> Result<ToolResult, ToolError> {
    let MutateArguments {
        files,
        since,
        mutants,
    } = call.read_arguments()?;
    let usual = served.options.mutation.clone();
    let options = MutationOptions {
        files: files.unwrap_or(usual.files),
        since: since.or(usual.since),
        sample_size: mutants.or(usual.sample_size),
        ..usual
    };
    served
        .long_work
        .await_result(context, call, move |context| {
            reply_of(mutation::run(
                context,
                &options,
                &read_specs(context)?.tests,
            ))
        })
}

pub fn explore(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
) -> Result<ToolResult, ToolError> {
    search(served, context, call, |context, options, tests, show| {
        explore::run(context, &options.exploring, tests, show)
    })
}

pub fn compare(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
) -> Result<ToolResult, ToolError> {
    search(served, context, call, compare::run)
}

type SearchRun =
    fn(&TaskContext, &CompareOptions, &[Test], &mut dyn FnMut(ShownFinding)) -> TaskEnding;

/// Answers `call` with all that `run` finds.
fn search(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
    run: SearchRun,
) -> Result<ToolResult, ToolError> {
    let SearchArguments {
        revision,
        libraries,
        actions,
        seed,
        save,
    } = call.read_arguments()?;
    let usual = served.options.exploring.clone();
    let exploring = ExploreOptions {
        libraries: libraries.unwrap_or(usual.libraries),
        actions: actions.or(usual.actions),
        seed: seed.or(usual.seed),
        saves: save.unwrap_or(usual.saves),
        ..usual
    };
    let options = CompareOptions {
        exploring,
        revision,
    };
    served
        .long_work
        .await_result(context, call, move |context| {
            let (mut texts, specs) = (Vec::new(), read_specs(context)?);
            let tests = [specs.tests, specs.starts].concat();
            let ending = run(context, &options, &tests, &mut |finding| {
                texts.push(finding.text)
            });
            texts.push(ending.text);
            reply_of(TaskEnding {
                text: texts.join("\n"),
                ..ending
            })
        })
}

pub fn coverage(
    served: &ServedSpecs,
    context: &TaskContext,
    call: &McpCall,
) -> Result<ToolResult, ToolError> {
    let NoArguments {} = call.read_arguments()?;
    reply_of(explore::coverage(
        context,
        &served.options.exploring,
        &read_specs(context)?.tests,
    ))
}

fn reply_of(TaskEnding { text, status }: TaskEnding) -> Result<ToolResult, ToolError> {
    match status {
        TaskEnding::UNFINISHED => Err(ToolError::Unfinished(text)),
        _ => Ok(text.into()),
    }
}
