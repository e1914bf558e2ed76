//! `crowdveil [FILE]`: the workbench.

use std::path::PathBuf;

use clap::{CommandFactory, ValueEnum};

use super::Cli;
use super::flags::{Keys, or_usage, refuse_usage};
use crate::error::Error;
use crate::scenario::{BUILT_IN, Scenario, Value};
use crate::sweep::folder::Recorded;
use crate::text::{closest, printable};
use crate::tui::{self, Colours, Glyphs, Look, Start};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A scenario (a .toml file or a built-in name), answer files, points, a log, or images and folders of them [default: city]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    keys: Keys,
    /// Return to the last visit to FILE, or without one to the last file that was visited
    #[arg(long)]
    resume: bool,
    /// Turn the mouse on. It is off so that text can be copied; Y switches it
    #[arg(long)]
    mouse: bool,
    /// The characters to draw with [default: from the locale and TERM]
    #[arg(long, value_name = "SET")]
    glyphs: Option<GlyphSet>,
    /// How many colours to use [default: from TERM and NO_COLOR]
    #[arg(long, alias = "colours", value_name = "N")]
    colors: Option<ColourDepth>,
}

#[derive(Clone, Copy, ValueEnum)]
enum GlyphSet {
    Braille,
    #[value(alias = "block")]
    Blocks,
    Ascii,
}

#[derive(Clone, Copy, ValueEnum)]
enum ColourDepth {
    None,
    #[value(name = "16")]
    Sixteen,
    #[value(name = "256")]
    Indexed,
}

pub(super) fn run(mut args: Args) -> anyhow::Result<()> {
    if args.files.iter().any(|file| file.as_os_str() == "-") {
        Err(Error::new("the workbench reads its keys from standard input")
            .with_remedy("name a file"))?;
    }
    refuse_misspelt_command(args.files.first());
    args.files.iter_mut().take(1).for_each(|first| *first = Recorded::scenario_at(first));
    let last = (args.resume && args.files.is_empty()).then(tui::last_opened).transpose()?.flatten();
    let scenario = match &args.files[..] {
        [] => last.map_or_else(|| Scenario::load(BUILT_IN[0].0), Ok)?,
        all @ [first, ..] if Scenario::is_images_path(first) => Scenario::around_images(all)?,
        [only] => args.keys.open(only)?,
        [first, answers @ ..] if Scenario::is_scenario_path(first) => {
            args.keys.imply("answers.file", Value::of_paths(answers));
            Scenario::load(first)?
        }
        all => Scenario::around_answers(all)?,
    };
    let flags = |scenario: &Scenario| args.keys.apply(scenario);
    let start =
        Start { look: args.look(), has_mouse: args.mouse, resume: args.resume.then_some(&flags) };
    Ok(tui::open(or_usage(flags(&scenario)), start)?)
}

/// A first word that is no command is taken for a file, so a slip would end as a missing scenario.
fn refuse_misspelt_command(first: Option<&PathBuf>) {
    let Some(word) = first.filter(|path| !path.exists()).and_then(|path| path.to_str()) else {
        return;
    };
    let cli = Cli::command();
    let commands = cli.get_subcommands().map(clap::Command::get_name);
    let near = closest(word, commands.chain(BUILT_IN.iter().map(|scenario| scenario.0)));
    if let Some(near) =
        near.filter(|near| !word.contains('.') && cli.find_subcommand(near).is_some())
    {
        refuse_usage(&format!(
            "there is no command or file `{}`; did you mean `{near}`?",
            printable(word)
        ));
    }
}

impl Args {
    fn look(&self) -> Look {
        let detected = Look::detect(|name| std::env::var(name).ok());
        let glyphs = self.glyphs.map_or(detected.glyphs, |set| match set {
            GlyphSet::Braille => Glyphs::Braille,
            GlyphSet::Blocks => Glyphs::Blocks,
            GlyphSet::Ascii => Glyphs::Ascii,
        });
        let colours = self.colors.map_or(detected.colours, |depth| match depth {
            ColourDepth::None => Colours::None,
            ColourDepth::Sixteen => Colours::Sixteen,
            ColourDepth::Indexed => Colours::Indexed,
        });
        Look { glyphs, colours }
    }
}
