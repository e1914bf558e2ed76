//! Choosing a built-in scenario or a file on disk.

use std::path::{Path, PathBuf};

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Afterwards, Dialog, Prompt, Purpose, Reply};
use crate::error::{Error, Result};
use crate::files::kind::POINT_ENDINGS;
use crate::progress::Progress;
use crate::scenario::Scenario;
use crate::sweep::folder::Recorded;
use crate::text::thousands;
use crate::tui::jobs::Derived;
use crate::tui::keys::Key::{
    self, Backspace, Char, Down, Enter, Esc, Left, PageDown, PageUp, Right, Up,
};
use crate::tui::keys::{Binding, action_for, bind};
use crate::tui::look::theme;
use crate::tui::session::Session;
use crate::tui::widgets::{Column, Motion, Pen, Selection, take_bottom, take_top};

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    Move(Motion),
    Choose,
    Parent,
    TypePath,
    Close,
}

pub(super) const KEYS: &[Binding<Action>] = &[
    bind(&[Up, Char('k')], Action::Move(Motion::Up), "choose", "Choose the entry above"),
    bind(&[Down, Char('j')], Action::Move(Motion::Down), "choose", "Choose the entry below"),
    bind(&[PageUp], Action::Move(Motion::PageUp), "", "Go up a page"),
    bind(&[PageDown], Action::Move(Motion::PageDown), "", "Go down a page"),
    bind(&[Enter, Right], Action::Choose, "open", "Open the scenario, file or folder"),
    bind(&[Left, Backspace], Action::Parent, "folder above", "Go to the folder above"),
    bind(&[Char('/')], Action::TypePath, "type a path", "Type a path"),
    bind(&[Esc, Char('q')], Action::Close, "close", "Open nothing"),
];

const ANSWER_ENDINGS: [&str; 7] = ["csv", "tsv", "txt", "json", "jsonl", "xlsx", "gz"];

#[derive(Clone)]
enum Target {
    BuiltIn(Scenario),
    File(PathBuf),
    Folder(PathBuf),
}

#[derive(Clone)]
struct Pickable {
    name: String,
    kind: &'static str,
    description: String,
    target: Target,
}

pub(crate) struct Picker {
    built_in: Vec<Pickable>,
    folder: PathBuf,
    on_disk: Derived<PathBuf, Vec<Pickable>>,
    selection: Selection,
}

impl Picker {
    pub fn new(session: &Session) -> Self {
        let entry = |scenario: Scenario| Pickable {
            name: scenario.short_name(),
            kind: "built in",
            description: scenario.summary().to_owned(),
            target: Target::BuiltIn(scenario),
        };
        let folder = session.scenario().origin().resolve(".");
        Self {
            built_in: Scenario::built_in().map(entry).collect(),
            folder: folder.canonicalize().unwrap_or(folder),
            on_disk: Derived::default(),
            selection: Selection::default(),
        }
    }

    pub fn refresh(&mut self, session: &Session) {
        let folder = self.folder.clone();
        self.on_disk.update(&session.jobs, folder.clone(), move |progress| list(&folder, progress));
    }

    fn entries(&self) -> impl Iterator<Item = &Pickable> {
        self.built_in.iter().chain(self.on_disk.value().into_iter().flatten())
    }

    fn enter(&mut self, folder: PathBuf) {
        (self.folder, self.on_disk) = (folder, Derived::default());
        self.selection.index = self.built_in.len();
    }

    pub fn press(mut self, key: Key, session: &mut Session) -> Reply {
        let chosen = self.entries().nth(self.selection.index).map(|entry| entry.target.clone());
        match (action_for(KEYS, key), chosen) {
            (Some(Action::Close), _) => return Reply::Close,
            (Some(Action::TypePath), _) => {
                return Dialog::Prompt(Prompt::new(Purpose::Open, String::new())).into();
            }
            (Some(Action::Move(motion)), _) => self.selection.apply(motion, self.entries().count()),
            (Some(Action::Parent), _) => {
                self.enter(self.folder.parent().unwrap_or(&self.folder).to_owned())
            }
            (Some(Action::Choose), Some(Target::Folder(folder))) => self.enter(folder),
            (Some(Action::Choose), Some(Target::BuiltIn(scenario))) => {
                return Dialog::leave(session, Afterwards::Open(scenario));
            }
            (Some(Action::Choose), Some(Target::File(path))) => match Scenario::open(&path) {
                Ok(scenario) => return Dialog::leave(session, Afterwards::Open(scenario)),
                Err(error) => session.complain(error),
            },
            (Some(Action::Choose), None) | (None, _) => {}
        }
        Dialog::Picker(self).into()
    }

    pub fn draw(&self, pen: &mut Pen, area: Rect) {
        let entries: Vec<_> = self.entries().collect();
        let size = (116.min(area.width.saturating_sub(4)), (entries.len().min(24) as u16) + 6);
        let (frame, mut inside) = pen.popup(area, size, "Open");
        match self.on_disk.outcome() {
            Some(Err(error)) => pen.footer(frame, Span::styled(error.cause(), theme::BAD)),
            _ => pen.footer(frame, self.folder.display().to_string()),
        }
        let rows = if inside.height >= 8 { 3 } else { 0 };
        let mut about = take_bottom(&mut inside, rows);
        take_top(&mut about, 1);
        if let Some(entry) = entries.get(self.selection.index) {
            pen.paragraph(&mut about, &entry.description, theme::PLAIN);
        }
        let columns = [
            Column::text("name", 22),
            Column::text("kind", 9),
            Column::text("about", 20).growing(),
        ];
        pen.table(inside, &columns, entries.len(), Some(&self.selection), |index| {
            let entry = entries[index];
            let name = Span::styled(entry.name.clone(), theme::STRONG);
            vec![name, Span::styled(entry.kind, theme::MUTED), entry.description.clone().into()]
        });
    }
}

/// Scenarios, then answer files, then folders, then images, each by name.
fn list(folder: &Path, progress: &Progress) -> Result<Vec<Pickable>> {
    let mut entries = Vec::new();
    for item in folder.read_dir().map_err(|error| Error::io("read", folder, &error))?.flatten() {
        progress.check()?;
        let (name, path) = (item.file_name().to_string_lossy().into_owned(), item.path());
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (kind, description) = match path.metadata() {
            _ if name.starts_with('.') => continue,
            Ok(_) if Recorded::is_in(&path) => {
                let (description, target) = (
                    "Its runs open in view 6.".to_owned(),
                    Target::File(Recorded::scenario_at(&path)),
                );
                entries.push(Pickable { name, kind: "sweep", description, target });
                continue;
            }
            Ok(found) if found.is_dir() => {
                let (name, target) = (name + "/", Target::Folder(path));
                entries.push(Pickable { name, kind: "folder", description: String::new(), target });
                continue;
            }
            Ok(found) if found.is_file() && ending == "toml" => match Scenario::load(&path) {
                Ok(scenario) => ("scenario", scenario.summary().to_owned()),
                Err(error) => ("scenario", format!("✗ {}", error.cause())),
            },
            Ok(found) if found.is_file() && ANSWER_ENDINGS.contains(&ending.as_str()) => {
                ("answers", format!("{} kB", thousands(found.len().div_ceil(1000) as usize)))
            }
            Ok(found) if found.is_file() && POINT_ENDINGS.contains(&ending.as_str()) => {
                ("points", format!("{} kB", thousands(found.len().div_ceil(1000) as usize)))
            }
            Ok(found) if found.is_file() && Scenario::is_images_path(&path) => {
                ("image", format!("{} kB", thousands(found.len().div_ceil(1000) as usize)))
            }
            _ => continue,
        };
        entries.push(Pickable { name, kind, description, target: Target::File(path) });
    }
    let images = entries.iter().filter(|entry| entry.kind == "image").count();
    if images > 1 {
        let (name, target) = ("./".to_owned(), Target::File(folder.to_owned()));
        let description = format!("All {} images of this folder", thousands(images));
        entries.push(Pickable { name, kind: "images", description, target });
    }
    entries.sort_by_cached_key(|entry| {
        let kind = entry.kind;
        (kind == "image", kind == "folder", kind == "answers", entry.name.clone())
    });
    Ok(entries)
}
