//! Finds a first test with no model: a command of the package, and a text that it brings.

use crate::project::library_name;
use crate::recording::{KNOWN_HANG_TIME, Recording};
use crate::spec::{SetUpData, load_text};
use crate::starts::{ExploreFailure, Inventory, PackageCommand, PackageLibrary, Start};
use crate::step::{Action, Check, Evidence, Log, Status, Stop, WantedRows};
use crate::task::TaskContext;
use crate::test_env::TestEnv;
use crate::text::quoted;
use screen::{Detail, Line, LineKind};
use serde_json::{Map, json};
use std::path::Path;

/// The most commands that are tried.
const MOST_TRIED: usize = 12;
/// The most rows in the check.
const MOST_ROWS: usize = 3;
const SAMPLE: &str = "The quick brown fox\njumps over the lazy dog.\n";

const COMMENT: &str = "\
# Each test says what a user does and sees. To add one, copy the lines of the last,
# and give it a name and a description. Then get its script in one of three ways:
#   - with a model:   llm-test run --model anthropic/MODEL
#   - with your keys: in Emacs, type C-c , h on the test
#   - by hand:        copy a script in recordings/ to the new name, and drop its description
";

/// A test whose script is green, and whose check fails without its step.
pub struct FirstTest {
    pub spec: String,
    pub env: TestEnv,
    pub recording: Recording,
}

/// Where a command has brought text. The first tells most of a package.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sight {
    Window,
    /// The rows of the sample are in another order.
    Order,
    Prompt,
    ModeLine,
    Message,
}

/// What a test is made from.
struct Maker<'m> {
    context: &'m TaskContext,
    bare: &'m Start,
    inventory: &'m Inventory,
    main: &'m PackageLibrary,
    spec_file: &'m Path,
}

impl FirstTest {
    /// The best test that the package's first commands give, for the spec `spec_file`.
    pub fn find(
        context: &TaskContext,
        bare: &Start,
        libraries: &[PackageLibrary],
        main: &PackageLibrary,
        spec_file: &Path,
    ) -> Result<Self, ExploreFailure> {
        let inventory = match Inventory::take(&bare.env, libraries)?
            .usable(libraries, |name| name == main.name)
        {
            Err(ExploreFailure::NoCommands(_)) => Inventory {
                features: [main.name.clone()].into(),
                ..Inventory::default()
            },
            taken => taken?,
        };
        let maker = Maker {
            context,
            bare,
            inventory: &inventory,
            main,
            spec_file,
        };
        let mut sighted = Vec::new();
        for command in first_commands(&inventory, &main.name) {
            (context.progress)(format!("trying M-x {}", command.definition.name));
            let Some((sight, texts)) = maker.sight_of(command)? else {
                continue;
            };
            // The command that is named after the package is the one that its users know.
            let is_best = sight == Sight::Window || is_named_after(command, &main.name);
            if is_best && let Some(test) = maker.test_of(command, sight, &texts)? {
                return Ok(test);
            }
            sighted.push((command, sight, texts));
        }
        sighted.sort_by_key(|(_, sight, _)| *sight);
        for (command, sight, texts) in sighted {
            if let Some(test) = maker.test_of(command, sight, &texts)? {
                return Ok(test);
            }
        }
        maker.test_of_loading()
    }
}

fn is_named_after(command: &PackageCommand, package: &str) -> bool {
    let name = &command.definition.name;
    name == package || name.strip_suffix("-mode") == Some(package)
}

/// The commands that a new user tries first: those with a cookie, and of those the shortest.
fn first_commands<'i>(inventory: &'i Inventory, package: &str) -> Vec<&'i PackageCommand> {
    let mut commands = Vec::from_iter(&inventory.commands);
    commands.sort_by_key(|command| {
        let name = &command.definition.name;
        let is_entry = inventory.entry_points.contains(name);
        (!is_entry, !is_named_after(command, package), name.len())
    });
    commands.truncate(MOST_TRIED);
    commands
}

impl Maker<'_> {
    /// The spec of a test `name` of `library`, and its environment.
    fn spec(
        &self,
        library: &str,
        name: &str,
        description: &str,
    ) -> Result<(String, TestEnv), Stop> {
        let mut init = "(find-file \"~/sample.txt\")".to_owned();
        let mut group = Map::new();
        let libraries = [self.main.name.as_str(), library];
        let (mut features, others): (Vec<_>, Vec<_>) = libraries
            .into_iter()
            .partition(|name| self.inventory.features.contains(*name));
        features.dedup();
        group.extend((!features.is_empty()).then(|| ("requires".into(), json!(features))));
        if let Some(name) = others.last() {
            init = format!("(load {} nil t)\n{init}", quoted(name));
        }
        group.insert("files".into(), json!({"sample.txt": SAMPLE}));
        group.insert("init".into(), json!(init));
        let own = [("name", name), ("description", description)];
        let own = Map::from_iter(own.map(|(key, value)| (key.to_owned(), json!(value))));
        let set_up = SetUpData {
            group,
            ..SetUpData::default()
        };
        let spec = COMMENT.to_owned() + &set_up.spec_text(&self.main.name, own);
        let test = load_text(self.spec_file, &spec).map_err(Stop::SetUp)?;
        Ok((
            spec,
            TestEnv::new(self.context, test, self.bare.env.settings.clone()),
        ))
    }

    /// The log of `actions` in a child of `env`, if they all go well.
    fn try_out(&self, env: &TestEnv, actions: &[Action]) -> Result<Option<Log>, Stop> {
        let attempt = || {
            let mut driver = env.open().map_err(|error| error.stop)?;
            driver.limit_busy_time(Some(KNOWN_HANG_TIME));
            for action in actions {
                let step = driver.perform(action)?;
                if !matches!(step.status, Status::Done | Status::Holds) || !step.errors.is_empty() {
                    return Ok(None);
                }
            }
            let has_late_trouble = driver.last_look()?.is_some();
            Ok((!has_late_trouble).then(|| driver.close()))
        };
        match attempt() {
            Err(Stop::SetUp(_) | Stop::DeadChild(_) | Stop::NoAnswer(_)) => Ok(None),
            tried => tried,
        }
    }

    /// The most telling texts that `command` brings, and where.
    fn sight_of(&self, command: &PackageCommand) -> Result<Option<(Sight, Vec<String>)>, Stop> {
        let name = &command.definition.name;
        let (_, env) = self.spec(&library_name(&command.definition.file), name, "Try.")?;
        let log = self.try_out(
            &env,
            &[Action::RunCommand {
                command: name.clone(),
            }],
        )?;
        Ok(log.as_ref().and_then(new_texts))
    }

    /// The test that `command` brings `texts`, if its script replays.
    fn test_of(
        &self,
        command: &PackageCommand,
        sight: Sight,
        texts: &[String],
    ) -> Result<Option<FirstTest>, Stop> {
        let (name, first) = (&command.definition.name, texts[0].trim());
        let (claim, evidence) = match sight {
            Sight::Window => (
                "A window shows",
                Evidence::Rows(WantedRows::Texts(texts.to_vec())),
            ),
            Sight::Order => (
                "The text now starts with",
                Evidence::Rows(WantedRows::Texts(texts.to_vec())),
            ),
            Sight::Prompt => ("It asks", Evidence::Shows(first.to_owned())),
            Sight::ModeLine => ("The mode line shows", Evidence::Shows(first.to_owned())),
            Sight::Message => ("It says", Evidence::Shows(first.to_owned())),
        };
        let words = quoted(&Vec::from_iter(first.split_whitespace()).join(" "));
        let full_stop = if first.ends_with('.') { "" } else { "." };
        let description = format!("Run M-x {name}. {claim} {words}{full_stop}");
        let actions = [
            Action::RunCommand {
                command: name.clone(),
            },
            check(&format!("{} {words}", claim.to_lowercase()), evidence),
        ];
        self.confirmed(
            self.spec(&library_name(&command.definition.file), name, &description)?,
            &actions,
        )
    }

    /// The test for a package whose commands show nothing by themselves.
    fn test_of_loading(&self) -> Result<FirstTest, ExploreFailure> {
        let name = &self.main.name;
        let spec = self.spec(
            name,
            "loads",
            "With the package loaded, type a word. It appears.",
        )?;
        let actions = [
            Action::TypeText {
                text: "Hello ".into(),
            },
            check(
                "the word appears",
                Evidence::Shows("Hello The quick".into()),
            ),
        ];
        let env = spec.1.clone();
        match self.confirmed(spec, &actions)? {
            Some(test) => Ok(test),
            None => {
                let unopened = env.open().err().map(|error| error.stop);
                let stop = unopened.unwrap_or(Stop::SetUp("Typing a word fails with it.".into()));
                Err(ExploreFailure::BadStart(name.clone(), stop))
            }
        }
    }

    fn confirmed(
        &self,
        (spec, env): (String, TestEnv),
        actions: &[Action],
    ) -> Result<Option<FirstTest>, Stop> {
        let Some(log) = self.try_out(&env, actions)? else {
            return Ok(None);
        };
        let recording = Recording::new(&env.test, &log, true, &env.masks_in(&log));
        Ok(env.confirm(&recording).is_ok().then_some(FirstTest {
            spec,
            env,
            recording,
        }))
    }
}

fn check(expectation: &str, evidence: Evidence) -> Action {
    Action::Check(Check {
        expectation: expectation.to_owned(),
        evidence: vec![evidence],
        ..Check::default()
    })
}

/// The most telling texts that the step of `log` has brought, and that will be the same elsewhere.
fn new_texts(log: &Log) -> Option<(Sight, Vec<String>)> {
    let (before, after) = (log.start.whole_view(), log.last_screen());
    // Numbers and paths are mostly dates, sizes, versions and the machine's own names.
    let is_portable = |text: &str| {
        text.contains(char::is_alphabetic)
            && !text.contains(|c: char| c.is_numeric() || "/~@".contains(c))
    };
    let is_usable = |row: &str| is_portable(row) && before.find_rows(&[row.to_owned()]).is_empty();
    let snapshot = &after.snapshot;
    let in_window = snapshot.windows.iter().find_map(|window| {
        let rows = window.lines.iter().skip_while(|row| !is_usable(row));
        let usable = Vec::from_iter(
            rows.take_while(|row| is_usable(row))
                .take(MOST_ROWS)
                .map(|row| row.to_string()),
        );
        (!usable.is_empty()).then_some((Sight::Window, usable))
    });
    let lines = after.transcript(Detail::Plain).0;
    let mode_lines = lines
        .iter()
        .filter(|line: &&Line| line.kind == LineKind::ModeLine);
    let lighters = mode_lines
        .filter_map(|line| line.text.split_once('('))
        .flat_map(|(_, modes)| modes.split([' ', ')']));
    let others = std::iter::once((Sight::Prompt, snapshot.minibuffer.prompt.as_str()))
        .chain(lighters.map(|word| (Sight::ModeLine, word)))
        .chain(snapshot.message.lines().map(|line| (Sight::Message, line)));
    let mut usable = others.filter(|(_, text)| is_portable(text) && !before.shows(text.trim()));
    // The candidates of a prompt depend on the machine.
    let in_window = (in_window.or_else(|| reordered(log))).filter(|_| !snapshot.minibuffer.active);
    in_window.or_else(|| {
        usable
            .next()
            .map(|(sight, text)| (sight, vec![text.to_owned()]))
    })
}

/// The rows of the sample, if the step of `log` has changed only their order.
fn reordered(log: &Log) -> Option<(Sight, Vec<String>)> {
    let window = log.last_screen().snapshot.windows.first()?;
    let count = SAMPLE.lines().count();
    let rows = Vec::from_iter(window.lines.iter().take(count).map(|row| row.to_string()));
    let has_all = SAMPLE
        .lines()
        .all(|line| rows.iter().any(|row| row == line));
    (has_all && !SAMPLE.lines().eq(&rows)).then_some((Sight::Order, rows))
}
