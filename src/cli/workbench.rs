//! `crowdveil [FILE]`: the workbench.

use std::path::PathBuf;

use clap::ValueEnum;

use super::flags::{InputArgs, Overrides};
use crate::error::Error;
use crate::scenario::{BUILT_IN, Scenario};
use crate::tui::{self, Colours, Glyphs, Look};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A scenario (a .toml file or a built-in name), or one or more answer files [default: city]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    /// The characters to draw with [default: from the locale and TERM]
    #[arg(long, value_name = "SET")]
    glyphs: Option<GlyphSet>,
    /// How many colours to use [default: from TERM and NO_COLOR]
    #[arg(long, alias = "colours", value_name = "N")]
    colors: Option<ColourDepth>,
    #[command(flatten)]
    inputs: InputArgs,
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

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    if args.files.iter().any(|file| file.as_os_str() == "-") {
        Err(Error::new("the workbench reads its keys from standard input")
            .with_remedy("name a file"))?;
    }
    let (scenario, answers) = match &args.files[..] {
        [] => (Scenario::load(BUILT_IN[0].0)?, &[][..]),
        [first, rest @ ..] if Scenario::is_scenario_path(first) => (Scenario::load(first)?, rest),
        all @ [first, ..] => (Scenario::open(first)?, all),
    };
    let scenario = args.overrides.apply(&args.inputs.apply(&scenario, answers)?)?;
    Ok(tui::open(scenario, args.look())?)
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
