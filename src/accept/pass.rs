//! One pass over a suite, with one question for each check that fails.

use super::answerer::{Answerer, Prompt};
use super::question::Question;
use crate::recording::{Finder, MismatchKind, Recording, RecordingFile, ScriptStep, Whereabouts};
use crate::report::Reporter;
use crate::results::TestResult;
use crate::run::{Job, ModelAccess, Plan, RunOptions, SharedByJobs, follow};
use crate::settings::Mode;
use crate::spec::Test;
use crate::step::{Stop, Version};
use crate::task::{TaskContext, TaskEnding};
use crate::test_env::{Overrides, TestEnv};
use crate::text::indent;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Replays `tests`, and has `answerer` decide on each check that fails.
pub fn run(
    context: &TaskContext,
    options: &RunOptions,
    tests: &[Test],
    answerer: &mut dyn Answerer,
) -> TaskEnding {
    let mut pass = Pass {
        shared: SharedByJobs::new(context, options),
        reporter: Reporter::new(&options.report),
        red: BTreeSet::new(),
        accepted: 0,
        is_stopped: false,
        answerer,
    };
    // A variant replays the script that its plain test may get first.
    let (plain, variants): (Vec<Test>, Vec<Test>) = tests.iter().cloned().partition(Test::is_plain);
    match pass.take(plain).and_then(|()| pass.take(variants)) {
        Ok(()) => pass.close(),
        Err(Stop::Cancelled) => TaskEnding {
            status: TaskEnding::INTERRUPTED,
            ..pass.close()
        },
        Err(stop) => TaskEnding::unfinished(&stop),
    }
}

struct Pass<'p> {
    shared: Arc<SharedByJobs>,
    answerer: &'p mut dyn Answerer,
    reporter: Reporter,
    /// The names of the plain tests that have ended red.
    red: BTreeSet<String>,
    accepted: usize,
    is_stopped: bool,
}

/// What an answer asks for.
enum Decision {
    Write(Vec<ScriptStep>),
    Skip,
    /// The script has been edited.
    Reread,
    Stop,
}

impl Pass<'_> {
    fn take(&mut self, mut tests: Vec<Test>) -> Result<(), Stop> {
        tests.retain(|test| !self.is_stopped && !self.red.contains(test.plain_name()));
        let context = self.shared.context.clone();
        let settings: Vec<_> = Result::from_iter(context.settings_of(&tests))?;
        let jobs = settings.first().map_or(1, |settings| settings.jobs(false));
        let env_of = |(test, settings)| TestEnv::new(&context, test, settings);
        let envs = Vec::from_iter(tests.into_iter().zip(settings).map(env_of));
        let shared = self.shared.clone();
        let judge = move |env: TestEnv| (replay_and_save_screens(&shared, &env, false), env);
        // In Emacs no child is served while a question is open, so all replays come first.
        let mut failed = Vec::new();
        for judged in context.map("tests replayed", jobs, envs, judge) {
            match judged? {
                (result, env) if has_failed_check(&result) => failed.push((result, env)),
                (result, _) => self.conclude(result, true),
            }
        }
        for (mut result, env) in failed {
            let accepted_before = self.accepted;
            let has_failed_check = self.is_stopped || self.follow_change(&env)?;
            if !has_failed_check {
                result =
                    replay_and_save_screens(&self.shared, &env, self.accepted > accepted_before);
            }
            self.conclude(result, !has_failed_check);
        }
        Ok(())
    }

    fn conclude(&mut self, result: TestResult, is_news: bool) {
        let is_red = !result.is_expected();
        self.red.extend(is_red.then(|| result.test.name.clone()));
        if let Some(account) = self
            .reporter
            .add(result)
            .message
            .filter(|_| is_red && is_news)
        {
            self.answerer.tell(&format!("{account}\n"));
        }
    }

    /// Asks about each check of the test of `env` that fails. Returns whether one still does.
    fn follow_change(&mut self, env: &TestEnv) -> Result<bool, Stop> {
        let env = &env.with(Overrides {
            accepts_drift: true,
            ..Overrides::default()
        });
        let (mut skipped, mut has_new_rows) = (Vec::new(), false);
        loop {
            let Some(file) = find(env).file().cloned() else {
                return Ok(false);
            };
            let Ok(script) = env.read_recording(&file) else {
                return Ok(false);
            };
            let unskipped = without_checks(&script, &skipped);
            let replayed = env.replay(&unskipped);
            self.shared.context.until_cancelled().check()?;
            let Some(log) = replayed.log else {
                return Ok(false);
            };
            if replayed
                .mismatch
                .is_none_or(|own| own.kind != MismatchKind::Check)
            {
                let is_green =
                    skipped.is_empty() && replayed.outcome.is_expected(env.test.expected_failure);
                // An update keeps the screens of another version of Emacs, which are now outdated.
                if is_green && has_new_rows && script.heading.has_prose_of(&env.test) {
                    self.save(
                        env,
                        &script.refreshed(&env.test, &log, &replayed.masks),
                        &file,
                    );
                }
                return Ok(!skipped.is_empty());
            }
            let question = Question::new(env, &unskipped, &log);
            match self.decide(env, &script, &question, &log.environment.emacs)? {
                Decision::Write(steps) => {
                    if !self.save(env, &script.with_checks_at(question.index, &steps), &file) {
                        return Ok(true);
                    }
                    self.accepted += 1;
                    has_new_rows |= steps.len() == 1;
                }
                Decision::Skip => skipped.push(question.index),
                Decision::Reread => skipped.clear(),
                Decision::Stop => {
                    self.is_stopped = true;
                    return Ok(true);
                }
            }
        }
    }

    /// Returns whether `script` has been saved in place of `file`, and otherwise says why not.
    fn save(&mut self, env: &TestEnv, script: &Recording, file: &RecordingFile) -> bool {
        let refusal = env.save(script, Some(file)).err();
        refusal
            .iter()
            .for_each(|cause| self.answerer.tell(&cause.sentence()));
        refusal.is_none()
    }

    fn decide(
        &mut self,
        env: &TestEnv,
        script: &Recording,
        question: &Question,
        emacs: &str,
    ) -> Result<Decision, Stop> {
        let (step, number) = (&script.steps[question.index], question.index + 1);
        let expectation = step
            .check()
            .map(|check| crate::text::quoted(&check.expectation));
        let place = script
            .location_of(number)
            .unwrap_or_else(|| env.test.location(&env.settings.directory));
        let mut body = vec![question.difference.clone()];
        body.extend(question.remarks.clone());
        body.extend(
            question
                .for_all
                .as_ref()
                .err()
                .map(|refusal| format!("It cannot be accepted. {refusal}")),
        );
        self.answerer.tell(&format!(
            "{place}: {} fails at check {}\n{}",
            env.test.name,
            expectation.unwrap_or_default(),
            indent(&body.join("\n"), "  ")
        ));
        let answers = [
            ('a', "accept".to_owned(), question.for_all.is_ok()),
            (
                'v',
                format!("accept for Emacs {emacs}"),
                question.for_this_version.is_ok(),
            ),
            ('e', "edit".to_owned(), script.line_of(number).is_some()),
            ('s', "skip".to_owned(), true),
            ('q', "quit".to_owned(), true),
        ];
        let offered = answers.iter().filter(|(.., is_offered)| *is_offered);
        let prompt = Prompt {
            line: Vec::from_iter(
                offered
                    .clone()
                    .map(|(key, words, _)| format!("{key} {words}")),
            )
            .join(", ")
                + "?",
            keys: offered.map(|(key, ..)| key).collect(),
            script: (
                script.file().cloned().unwrap_or_default(),
                script.line_of(number).unwrap_or(1),
            ),
        };
        let decision = loop {
            match (
                self.answerer.ask(&prompt)?,
                &question.for_all,
                &question.for_this_version,
            ) {
                ('a', Ok(steps), _) | ('v', _, Ok(steps)) => break Decision::Write(steps.clone()),
                ('a', Err(refusal), _) | ('v', _, Err(refusal)) => {
                    self.answerer.tell(&refusal.to_string())
                }
                ('e', ..) if prompt.keys.contains('e') && self.answerer.edit(&prompt) => {
                    break Decision::Reread;
                }
                ('s', ..) => break Decision::Skip,
                ('e' | 'q', ..) => break Decision::Stop,
                _ => {}
            }
        };
        self.answerer.tell("");
        Ok(decision)
    }

    fn close(mut self) -> TaskEnding {
        let has_red = self.reporter.totals.has_red();
        let mut lines = self.reporter.take_shared_messages();
        lines.retain(|_| has_red);
        self.reporter.totals.forget_updates();
        lines.extend(self.reporter.totals.remarks());
        lines.push(format!("llm-test: {} accepted", self.accepted));
        lines.extend(self.reporter.write_report(None));
        lines.push(self.reporter.totals.outcomes());
        TaskEnding {
            text: lines.join("\n"),
            status: u8::from(has_red),
        }
    }
}

/// The test's recording as it is now. An answer may have moved it.
fn find(env: &TestEnv) -> Whereabouts {
    Finder::default().find(&env.test, env.settings.size())
}

/// Replays the test of `env`, and saves its screens if it is green. Under `strict-screens` those
/// are its checks too, and so are saved only if it `is_accepted`.
fn replay_and_save_screens(
    shared: &Arc<SharedByJobs>,
    env: &TestEnv,
    is_accepted: bool,
) -> TestResult {
    let (test, settings) = (&env.test, &env.settings);
    let no_model = Stop::Setting(settings.hints.update.filled(&test.name));
    let job = Job::new(env, ModelAccess::Unusable(no_model), shared);
    let own_finder = Finder::default();
    let finder = if is_accepted {
        &own_finder
    } else {
        &shared.finder
    };
    let update = |whereabouts| follow(&job, Plan::Update(whereabouts));
    match Plan::new(test, settings, Mode::Replay, finder) {
        Plan::Replay(file) if test.strict_screens() && !is_accepted => {
            let lenient = env.with(Overrides {
                accepts_drift: true,
                ..Overrides::default()
            });
            let checks_alone = follow(
                &Job::new(&lenient, ModelAccess::NotNeeded, shared),
                Plan::Replay(file.clone()),
            );
            match has_failed_check(&checks_alone) {
                true => checks_alone,
                false => follow(&job, Plan::Replay(file)),
            }
        }
        Plan::Replay(file) if test.is_plain() => update(Whereabouts::Current(file)),
        Plan::Missing(outdated @ Whereabouts::Outdated(_)) if test.is_plain() => update(outdated),
        plan => follow(&job, plan),
    }
}

fn has_failed_check(result: &TestResult) -> bool {
    result
        .mismatch()
        .is_some_and(|mismatch| mismatch.kind == MismatchKind::Check)
}

/// `script`, in which the checks with the indexes `skipped` are for no version of Emacs.
fn without_checks(script: &Recording, skipped: &[usize]) -> Recording {
    let mut script = script.clone();
    for index in skipped {
        script.steps[*index].versions.max = Version::parse("0");
    }
    script
}
