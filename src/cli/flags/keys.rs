//! Flags that set scenario keys. Such a flag's id is its dotted key, and it takes what the key takes.

use std::path::{Path, PathBuf};

use clap::builder::{BoolishValueParser, PossibleValuesParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use super::{assignment, or_usage};
use crate::error::Result;
use crate::files::built_in;
use crate::scenario::experiments::Change;
use crate::scenario::{Field, Kind, Origin, Scenario, Value, find_field};

/// The flag of `key`, named after the key's last part and explained by the key's own help.
pub(in crate::cli) fn flag(key: &'static str, value_name: &'static str) -> Arg {
    let name = key.rsplit('.').next().unwrap_or(key);
    let arg = Arg::new(key).long(&*name.replace('_', "-").leak());
    let Ok((_, field)) = find_field(key) else { return arg };
    let help = field.help().trim_end_matches('.');
    let arg = match field.default_value() {
        Value::Flag(_) => return arg.help(help).action(ArgAction::SetTrue),
        Value::Unset => arg.help(help),
        default => arg.help(format!("{help} [default: {default}]")),
    };
    let in_range = |typed: &str| {
        field.check_typed(typed).map_err(|error| error.remedy().unwrap_or_default().to_owned())
    };
    match field.spec.kind {
        Kind::Flag => arg.value_parser(BoolishValueParser::new()).hide_possible_values(true),
        Kind::Choice(names) => arg.value_parser(PossibleValuesParser::new(names())),
        Kind::Text => arg,
        Kind::Texts => arg.action(ArgAction::Append),
        Kind::Path => arg.value_parser(value_parser!(PathBuf)),
        Kind::Paths => arg.value_parser(value_parser!(PathBuf)).action(ArgAction::Append),
        _ => arg.value_parser(in_range).allow_negative_numbers(true),
    }
    .value_name(value_name)
}

/// The argument, with no flag before it, that names the files of `key`.
pub(in crate::cli) fn operand(
    key: &'static str,
    value_name: &'static str,
    help: &'static str,
) -> Arg {
    flag(key, value_name).long(None).help(help).required(true)
}

/// `--set`, `--seed`, and every flag of the command that sets a key.
#[derive(Default)]
pub(in crate::cli) struct Keys {
    flags: Vec<(&'static Field, Value)>,
    set: Vec<(String, String)>,
    pub seed: Option<u64>,
}

impl Args for Keys {
    fn augment_args(command: Command) -> Command {
        let set = Arg::new("set").long("set").value_name("KEY=VALUE").value_parser(assignment);
        let seed = Arg::new("seed").long("seed").value_name("N").value_parser(value_parser!(u64));
        command.args([
            set.action(ArgAction::Append)
                .help("Change a scenario key. The value is TOML, and a bare word is text"),
            seed.help("The seed of every random choice [default: the scenario's, or 42]"),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Keys {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |id: &clap::Id| {
            let (key, typed) = (id.as_str(), matches.get_raw(id.as_str())?);
            let is_typed = matches.value_source(key) == Some(ValueSource::CommandLine);
            let (_, field) = find_field(key).ok().filter(|_| is_typed && key.contains('.'))?;
            let typed: Vec<_> = typed.map(|text| text.to_string_lossy().into_owned()).collect();
            let value = match field.spec.kind {
                Kind::Flag => Value::Flag(*matches.get_one(key)?),
                Kind::Text | Kind::Texts | Kind::Path | Kind::Paths => Value::of_texts(typed),
                _ => field.check_typed(typed.first()?).ok()?,
            };
            Some((field, value))
        };
        Ok(Self {
            flags: matches.ids().filter_map(given).collect(),
            set: matches.get_many("set").into_iter().flatten().cloned().collect(),
            // A whole number in TOML has 63 bits beside its sign.
            seed: matches.get_one::<u64>("seed").map(|seed| seed & i64::MAX as u64),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Keys {
    /// Whether a flag sets `key`.
    pub fn has(&self, key: &str) -> bool {
        self.flags.iter().any(|flag| flag.0.key() == key)
    }

    /// Sets `key` as a flag would, unless one does.
    pub fn imply(&mut self, key: &str, value: Value) {
        let field = find_field(key).ok().filter(|_| !self.has(key));
        self.flags.extend(field.map(|field| (field.1, value)));
    }

    /// Has `--seed` also seed what is otherwise secret.
    pub fn seed_secrets(&mut self) {
        if let Some(seed) = self.seed {
            self.imply("secret_seed", Value::Integer(seed as i64));
        }
    }

    /// What `--set` and `--seed` change.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let seed = self.seed.map(|seed| ("seed".to_owned(), seed.to_string()));
        let typed = self.set.iter().chain(&seed).map(|(key, value)| Change::typed(key, value));
        typed.collect::<Result<_>>().map_err(|error| error.in_file("--set"))
    }

    /// The scenario of a command that takes none. It exits as for bad usage if the flags clash.
    pub fn scenario(&self) -> Scenario {
        or_usage(Scenario::blank().and_then(|blank| self.apply(&blank)))
    }

    /// `scenario` with the flags, and then `--set` and `--seed`, written into it.
    pub fn apply(&self, scenario: &Scenario) -> Result<Scenario> {
        let changes = self.changes()?.iter().map(Change::entry).collect::<Result<Vec<_>>>()?;
        let source = (!changes.is_empty()).then_some("--set");
        let applied = scenario.with_values(self.flags_for(scenario).chain(changes));
        applied.map_err(|error| source.into_iter().fold(error, |error, flag| error.in_file(flag)))
    }

    /// As [`Self::apply`], without `--set` and `--seed`.
    pub fn apply_flags(&self, scenario: &Scenario) -> Result<Scenario> {
        scenario.with_values(self.flags_for(scenario))
    }

    /// A path that is typed starts at the working folder, and one in a scenario at the scenario's.
    fn flags_for(&self, scenario: &Scenario) -> impl Iterator<Item = (&'static Field, Value)> {
        let is_file = matches!(scenario.origin(), Origin::File(_));
        let anchored = |path: &String| match std::path::absolute(path) {
            Ok(absolute) if path != "-" && built_in::find(Path::new(path)).is_none() => absolute,
            _ => path.into(),
        };
        self.flags.iter().map(move |&(field, ref value)| match is_file && field.names_files() {
            true => (field, Value::of_paths(&Vec::from_iter(value.texts().iter().map(anchored)))),
            false => (field, value.clone()),
        })
    }

    /// Opens `path` without applying the flags. If one is about answers, so is a file that is no scenario.
    pub fn open(&self, path: &Path) -> Result<Scenario> {
        let reads_answers = self.flags.iter().any(|flag| flag.0.section == "answers");
        match reads_answers && !Scenario::is_scenario_path(path) && !Scenario::is_images_path(path)
        {
            true => Scenario::around_answers(&[path.to_owned()]),
            false => Scenario::open(path),
        }
    }
}
