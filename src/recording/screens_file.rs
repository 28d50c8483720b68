//! The generated file of a script's screens. `docs/architecture.md` describes it.

use super::heading::FORMAT;
use super::lines::{DamageCause, LineReader, changes_text, numbered_lines};
use super::steps::{RecordedScreens, Recording, StepTranscripts};
use crate::step::Action;
use crate::text::{cut, digest, printable, quoted};
use screen::{Detail, Transcript};

impl Recording {
    /// The text of the file of screens, if the recording has screens.
    pub(super) fn screens_text(&self) -> Option<String> {
        let (screens, environment) = (self.screens.as_ref()?, &self.heading.environment);
        let mut text = format!(
            "# llm-test generates this file from the script beside it. Do not edit it.\n\
             format: {FORMAT}\nsteps: {}\nemacs: {}\nzone: {}\nlocale: {}\nstyles: {}\n",
            quoted(&self.fingerprint()),
            quoted(&environment.emacs),
            quoted(&environment.zone),
            quoted(&environment.locale),
            self.heading.detail == Detail::Styles,
        );
        let mut sections = vec![("start".to_owned(), &screens.start)];
        for (step, own) in self.steps.iter().zip(&screens.steps) {
            sections.extend(own.awaited.iter().map(|screen| ("wait for".into(), screen)));
            // Without a number, a step that is put in leaves the later lines as they are.
            let title = match &step.action {
                Action::Check(check) => format!("check {}", quoted(&check.expectation)),
                action => action.title(),
            };
            sections.push((
                format!("after {}", printable(&cut(&title, 100))),
                &own.after,
            ));
        }
        sections.extend(
            screens
                .last_look
                .iter()
                .map(|screen| ("last look".into(), screen)),
        );
        let mut before = &Transcript::default();
        for (title, screen) in sections {
            text += &format!("\n{title}\n{}", changes_text(before, screen));
            before = screen;
        }
        Some(text + "\nend\n")
    }

    /// Takes the screens in `text` if they fit the steps. The file is generated and no verdict
    /// needs it, so one that is damaged counts as one that does not fit.
    pub(super) fn add_screens(&mut self, text: &str) {
        let lines = numbered_lines(text);
        let _ = self.read_screens(&mut LineReader::new(&lines));
    }

    fn read_screens(&mut self, reader: &mut LineReader) -> Result<(), DamageCause> {
        reader.expect(&format!("format: {FORMAT}"))?;
        if reader.fact::<String>("steps")? != self.fingerprint() {
            return Ok(());
        }
        let conditions = reader.conditions()?;
        reader.expect("start")?;
        let mut screens = RecordedScreens {
            start: reader.screen()?,
            ..RecordedScreens::default()
        };
        for _ in &self.steps {
            let awaited = reader.screen_under("wait for")?;
            reader.expect("after ")?;
            let after = reader.screen()?;
            screens.steps.push(StepTranscripts { awaited, after });
        }
        screens.last_look = reader.screen_under("last look")?;
        reader.expect("end")?;
        (self.heading.environment, self.heading.detail) = conditions;
        self.screens = Some(screens);
        Ok(())
    }

    /// A hash of the steps and the verdict, which ties the screens to them.
    fn fingerprint(&self) -> String {
        let steps = format!("{}\n{}", self.titles().join("\n"), self.passed);
        digest(steps.as_bytes())[..16].to_owned()
    }
}
