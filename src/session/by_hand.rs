//! Makes a recording of the maintainer's keys and checks.

use super::link::{Motion, Order, UserLink};
use super::offers::offers;
use super::view::{SessionView, StepLine};
use crate::child::SetUpPart;
use crate::open_test::{Objection, OpenTest};
use crate::recording::{Finder, Recording, RecordingFile, Runner};
use crate::step::{Action, Check, Evidence, Log, Status, Stop, VersionRange, WantedRows};
use crate::test_env::{Overrides, TestEnv};
use crate::text::{cut, printable};
use screen::{Change, Detail, Line, LineKind, MarkedRow};

/// Opens the test at its start, and follows orders until one says to begin again.
pub fn run(env: &TestEnv, link: &mut UserLink) -> Result<(), Stop> {
    let replaced = Finder::default().find_replaced(&env.test, env.settings.size());
    take_over(env, link, replaced, &Recording::default(), 0)
}

/// Opens the test after the first `taken` steps of `old`, whose other steps are kept for later.
/// The new script takes the place of the file `replaced`.
pub fn take_over(
    env: &TestEnv,
    link: &mut UserLink,
    replaced: Option<RecordingFile>,
    old: &Recording,
    taken: usize,
) -> Result<(), Stop> {
    link.view = SessionView::new(true);
    link.say("Starting...");
    // The hint at a shorter key comes and goes by itself, and would become a wait of the script.
    let code = "(setq suggest-key-bindings nil)".to_owned();
    let env = &env.with(Overrides {
        first_part: Some(SetUpPart::Evaluate {
            origin: "the probe",
            code,
        }),
        ..Overrides::default()
    });
    let mut open = OpenTest::open_after(env, old, taken)?;
    open.replaced = replaced;
    open.note_steps_seen();
    let masks = env.masks_in(open.driver.log());
    let mut later = Runner::new(old, env.test.expected_failure, &masks);
    later.skip(taken);
    link.view.note.clear();
    loop {
        list_steps(open.driver.log(), &mut link.view);
        link.view
            .steps
            .extend(StepLine::of_recording(old, later.passed()));
        link.view.has_exited = open.driver.has_exited();
        match link.next_order(&mut open.driver)? {
            // After a prefix key, a character is no text but the rest of that key.
            Order::Act(Action::TypeText { text })
                if open.driver.glance()?.snapshot.pending_keys.is_some() =>
            {
                let keys = if text == " " { "SPC".to_owned() } else { text };
                perform(&mut open, link, &Action::keys(keys))?;
            }
            Order::Act(action) => perform(&mut open, link, &action)?,
            Order::Offer(text) => link.offer(&offers(&mut open.driver, &text)?),
            Order::Pin(texts) => {
                match pinned_check(&open.driver.glance()?.whole_view().nearest_rows(&texts)) {
                    Some(check) => perform(&mut open, link, &Action::Check(check))?,
                    None => link.say("The marked rows are empty."),
                }
            }
            Order::Move(Motion::Back) => {
                link.say("Undoing...");
                open.undo()?;
                link.view.note.clear();
            }
            Order::Move(Motion::Forward | Motion::Skip) if later.is_at_end() => {
                link.say("There is no later step.")
            }
            Order::Move(Motion::Forward) => drop(take_later_step(&mut later, &mut open)?),
            Order::Move(Motion::Skip) => later.skip(1),
            Order::Move(Motion::Finish) => {
                let mut went_well = true;
                while went_well && !later.is_at_end() {
                    went_well = take_later_step(&mut later, &mut open)?;
                }
                if went_well {
                    link.say("Replaying before the recording is saved...");
                    link.say(&save(&mut open)?);
                } else {
                    link.say("Not saved: this later step no longer fits. Type u to undo it.");
                }
            }
            Order::Move(Motion::Accept | Motion::AcceptForThisVersion | Motion::TakeOver) => {}
            Order::Move(Motion::Again) => return Ok(()),
        }
    }
}

/// Carries `action` out, and shows what there is to say of one that has gone well.
fn perform(open: &mut OpenTest, link: &mut UserLink, action: &Action) -> Result<(), Stop> {
    let step = open.perform(&VersionRange::default(), action)?;
    if matches!(step.status, Status::Done | Status::Holds) {
        link.view.note = printable(&step.detail);
    }
    Ok(())
}

/// Takes the next of the old recording's `later` steps, and returns whether it still fits.
fn take_later_step(later: &mut Runner, open: &mut OpenTest) -> Result<bool, Stop> {
    let masks = open.env.masks_in(open.driver.log());
    let result = later.take_next(&mut open.driver, &masks)?;
    Ok(result.problem().is_none())
}

/// A check that pins `rows`, unless they are all empty.
fn pinned_check(rows: &[MarkedRow]) -> Option<Check> {
    let texts = Vec::from_iter(rows.iter().map(MarkedRow::text));
    let first = texts.iter().find(|text| !text.trim().is_empty())?;
    Some(Check {
        expectation: format!(
            "pins {}",
            cut(&Vec::from_iter(first.split_whitespace()).join(" "), 60)
        ),
        evidence: vec![Evidence::Rows(WantedRows::ToPin(texts))],
        ..Check::default()
    })
}

/// Saves the recording if the rules for a verdict allow it, and says what happened.
fn save(open: &mut OpenTest) -> Result<String, Stop> {
    if !open.env.test.record() {
        return Ok("Not saved: the test has `record: false`.".to_owned());
    }
    let objection = match open.request_pass()? {
        Some(Objection::ChecksFail(_)) if open.env.test.expected_failure => None,
        objection => objection,
    };
    open.note_steps_seen();
    let problem = match objection {
        Some(Objection::NoCheck) => "there is no check yet. Type c to add one.".to_owned(),
        Some(Objection::ChecksFail(_)) => "a check fails. Type u to undo the last step.".to_owned(),
        Some(Objection::ProofOwed(expectation)) => format!("{expectation} has no check yet."),
        Some(Objection::Hung(step)) => format!("Emacs hung at {step}."),
        Some(Objection::UnseenErrors(errors)) => format!(
            "there were Lisp errors. Type f again if the description expects them.\n{}",
            errors.join("\n")
        ),
        Some(Objection::OtherEmacs(disagreement)) => disagreement.to_string(),
        None => {
            let env = &open.env;
            match env.save_new_steps(&open.recording_by_hand(), open.replaced.as_ref()) {
                Ok(saved) => {
                    open.replaced = Some(saved);
                    return Ok(format!("Recorded {}", env.name_of(&env.file)));
                }
                Err(cause) => cause.to_string(),
            }
        }
    };
    Ok(format!("Not saved: {problem}"))
}

/// Fills `view` with the steps of `log`, and with the text that has appeared or vanished since
/// before the last step that is not a check.
fn list_steps(log: &Log, view: &mut SessionView) {
    let steps = log.with_joined_keys().steps;
    view.steps = steps.iter().map(StepLine::of).collect();
    view.taken = steps.len();
    let last_action = steps.iter().rposition(|step| step.check().is_none());
    let earlier = steps[..last_action.unwrap_or(0)].last();
    let before = earlier
        .map_or(&log.start, |step| &step.screen)
        .transcript(Detail::Plain);
    let changes = before.changes_to(&log.last_screen().transcript(Detail::Plain));
    let text = |line: &Line| {
        let is_text = matches!(line.kind, LineKind::Body | LineKind::HeaderLine);
        Some(line.text.trim().to_owned()).filter(|text| is_text && !text.is_empty())
    };
    (view.appeared, view.vanished) = (Vec::new(), Vec::new());
    for change in &changes {
        match change {
            Change::Added(_, line) => view.appeared.extend(text(line)),
            Change::Removed(_, line) => view.vanished.extend(text(line)),
        }
    }
}
