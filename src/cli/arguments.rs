//! Reads the command line. The options for settings come from Lisp's table of those.

use super::commands::{COMMANDS, CommandFacts, Operands, Topic};
use crate::text::printable;
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};
use clap_complete::Shell;
use serde::{Deserialize, Serialize};

const NAME: &str = "llm-test";

/// One row of the table of settings.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SettingOption {
    /// The environment variable, such as `LLM_TEST_REPORT_DIR`.
    variable: String,
    /// The option without its dashes, such as `report-dir`.
    name: String,
    topic: Topic,
    /// Its first line is enough for `-h`.
    meaning: String,
    default: Option<String>,
    /// Whether it is off by default, and can only be on or off.
    #[serde(default)]
    is_switch: bool,
    #[serde(default)]
    is_list: bool,
    /// The words that it can be, if it is one of several.
    #[serde(default)]
    choices: Vec<String>,
}

/// What the command line asks for.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Invocation {
    pub command: String,
    /// The environment variable of each setting that an option gives, with the value.
    pub settings: Vec<(String, String)>,
    pub operands: Vec<String>,
    pub directory: Option<String>,
    pub load_path: Vec<String>,
    pub files_to_load: Vec<String>,
    pub emacsen: Vec<String>,
    pub last_failed: bool,
    pub watch: bool,
}

/// A command line that needs no more than a text as its answer.
#[derive(Debug, PartialEq, Serialize)]
pub struct Reply {
    pub text: String,
    /// 0 for help and the like, and 2 for a wrong use.
    pub status: i32,
}

/// Reads `arguments`, which do not include the program's name.
pub fn parse(arguments: &[String], settings: &[SettingOption]) -> Result<Invocation, Reply> {
    let words = std::iter::once(NAME).chain(arguments.iter().map(String::as_str));
    let matches = grammar(settings)
        .try_get_matches_from(words)
        .map_err(|error| Reply {
            text: printable(error.to_string().trim_end()),
            status: error.exit_code(),
        })?;
    let (command, own) = matches
        .subcommand()
        .expect("the grammar requires a command");
    let operands = values(own, "operands");
    if command == "completion" {
        let shell: Shell = operands[0].parse().expect("the grammar names only shells");
        let text = completion(shell, settings);
        return Err(Reply { text, status: 0 });
    }
    let given = |setting: &SettingOption| {
        let values = values(own, &setting.variable);
        (!values.is_empty()).then(|| (setting.variable.clone(), values.join(",")))
    };
    let is_set = |flag| matches!(own.try_get_one(flag), Ok(Some(true)));
    Ok(Invocation {
        command: command.to_owned(),
        settings: settings.iter().filter_map(given).collect(),
        directory: values(own, "directory").pop(),
        load_path: values(own, "load-path"),
        files_to_load: values(own, "load"),
        emacsen: values(own, "emacs"),
        last_failed: is_set("last-failed"),
        watch: is_set("watch"),
        operands,
    })
}

/// The code with which `shell` completes the command.
fn completion(shell: Shell, settings: &[SettingOption]) -> String {
    // For bash, clap_complete spells a name with a hyphen in two ways, and finds no subcommand.
    let name = if shell == Shell::Bash {
        "llmtest"
    } else {
        NAME
    };
    let mut code = Vec::new();
    clap_complete::generate(shell, &mut grammar(settings).name(name), name, &mut code);
    String::from_utf8_lossy(&code).replace(&format!(" {name}\n"), &format!(" {NAME}\n"))
}

/// The values of the argument `id`. There are none if the command has no such argument.
fn values(matches: &ArgMatches, id: &str) -> Vec<String> {
    let given = matches.try_get_many::<String>(id).ok().flatten();
    given.into_iter().flatten().cloned().collect()
}

fn grammar(settings: &[SettingOption]) -> Command {
    Command::new(NAME)
        .version(env!("CARGO_PKG_VERSION"))
        .about("Test what the user of an Emacs package sees")
        .after_help(
            "Start with `llm-test init` in your package. `llm-test COMMAND --help` has more.",
        )
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(COMMANDS.iter().map(|facts| subcommand(facts, settings)))
}

fn subcommand(facts: &CommandFacts, settings: &[SettingOption]) -> Command {
    let mut command = Command::new(facts.name)
        .about(facts.summary)
        .long_about(
            format!("{}.\n{}", facts.summary, facts.details)
                .trim_end()
                .to_owned(),
        )
        .after_help(format!("Example:\n  {}", facts.example))
        .args_override_self(true)
        .args(operands(facts.operands));
    for topic in facts.topics {
        let own = settings.iter().filter(|setting| setting.topic == *topic);
        command = command.args(own.map(option));
        if *topic == Topic::Child {
            let options = child_options(facts.operands);
            command = command.args(options.map(|option| option.help_heading(topic.heading())));
        }
    }
    command
}

fn operands(kind: Operands) -> Vec<Arg> {
    let operands = Arg::new("operands").action(ArgAction::Append);
    let patterns = operands.clone().value_name("PATTERN").help(
        "A part of a test's name, or FILE or FILE:LINE of a spec or a script. Several add up",
    );
    let flag = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    match kind {
        Operands::None => Vec::new(),
        Operands::Patterns | Operands::TestsToAccept => vec![patterns],
        Operands::TestsToRun => vec![
            patterns,
            flag("last-failed").help("Run only the tests that were red last time"),
            flag("watch").help("Run again when a library, a spec or a script is saved"),
        ],
        Operands::Revision => vec![
            (operands.value_name("REVISION").action(ArgAction::Set))
                .help("By default HEAD if a library has uncommitted changes, or else HEAD~1"),
        ],
        Operands::Folders => vec![
            (operands.value_name("FOLDER").num_args(2..).required(true))
                .help("The folder to write to, and then those of the reports"),
        ],
        Operands::Shell => vec![
            (operands
                .value_name("SHELL")
                .action(ArgAction::Set)
                .required(true))
            .value_parser(PossibleValuesParser::new(["bash", "zsh"])),
        ],
    }
}

/// The options that are no settings, for a command with `operands`.
fn child_options(operands: Operands) -> [Arg; 4] {
    let repeated = |id, value| Arg::new(id).value_name(value).action(ArgAction::Append);
    let emacs = repeated("emacs", "PROGRAM").long("emacs");
    [
        (repeated("load-path", "FOLDER").short('L'))
            .help("Add a dependency's folder to the load path"),
        emacs.help(match operands {
            Operands::TestsToRun => "Run the tests on this Emacs. It may be repeated",
            Operands::TestsToAccept => "Accept on this Emacs. A check must hold on any further one",
            _ => "Test on this Emacs",
        }),
        (repeated("load", "FILE").short('l').long("load"))
            .help("Load a Lisp file, which may register the specs"),
        (Arg::new("directory").value_name("FOLDER").short('C')).help("Start in this folder"),
    ]
}

fn option(setting: &SettingOption) -> Arg {
    let summary = setting.meaning.split(".\n").next().unwrap_or_default();
    let default = setting
        .default
        .as_ref()
        .map(|words| format!("; default: {words}"));
    let option = Arg::new(setting.variable.clone())
        .long(setting.name.clone())
        .value_name("VALUE")
        .help_heading(Some(setting.topic.heading()).filter(|heading| *heading != "Options"))
        .help(summary.trim_end_matches('.').replace('\n', " "))
        .long_help(format!(
            "{}\n[{}{}]",
            setting.meaning,
            setting.variable,
            default.unwrap_or_default()
        ));
    match setting {
        // Without the `=`, a pattern after the option would be taken for its value.
        SettingOption {
            is_switch: true, ..
        } => (option.value_name("0|1").num_args(0..=1))
            .require_equals(true)
            .default_missing_value("1"),
        SettingOption { is_list: true, .. } => option.action(ArgAction::Append),
        SettingOption { choices, .. } if !choices.is_empty() => {
            (option.value_parser(PossibleValuesParser::new(choices))).hide_possible_values(true)
        }
        _ => option,
    }
}
