//! The layers of docs/architecture.md, held to by reading the source.

use std::path::Path;

const LAYERS: [&[&str]; 4] = [
    &["cli", "tui", "unstable"],
    &["study"],
    &["scenario", "files"],
    &["crowd", "privacy", "spam", "aggregate", "clipping"],
];

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// Calls `visit` with each source file's path within `src`, and its text less its unit tests.
pub fn each_source(visit: &mut dyn FnMut(&Path, &str)) {
    each_below(Path::new(SOURCE), visit);
}

fn each_below(path: &Path, visit: &mut dyn FnMut(&Path, &str)) {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return;
    }
    match std::fs::read_dir(path) {
        Ok(entries) => entries.for_each(|entry| each_below(&entry.unwrap().path(), visit)),
        Err(_) => {
            let text = std::fs::read_to_string(path).unwrap();
            visit(
                path.strip_prefix(SOURCE).unwrap(),
                text.split("#[cfg(test)]\nmod tests {").next().unwrap(),
            );
        }
    }
}

#[test]
fn imports_point_down_and_models_keep_to_themselves() {
    let layer_of = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let mut imports = 0;
    each_source(&mut |path, text| {
        let top = path.iter().next().unwrap().to_str().unwrap();
        let layer = layer_of(top).unwrap_or(LAYERS.len());
        for import in text.split("crate::").skip(1) {
            let module = import.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            let is_model = layer == LAYERS.len() - 1;
            let is_allowed = module == top
                || layer_of(module)
                    .is_none_or(|other| other > layer || (other == layer && !is_model));
            assert!(is_allowed, "{} imports {module}", path.display());
            imports += 1;
        }
        for (library, home) in [("ratatui::", "tui"), ("crossterm::", "tui"), ("clap::", "cli")] {
            assert!(top == home || !text.contains(library), "{} uses {library}", path.display());
        }
    });
    assert!(imports > 100, "the source was not found");
}
