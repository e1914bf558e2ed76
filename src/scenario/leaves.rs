//! The keys of an experiment, however they are nested.

use toml_edit::{Item, TableLike};

/// Each value under `table` with its dotted key, be that quoted or nested, in the order of writing.
pub(super) fn leaves(table: &dyn TableLike) -> Vec<(String, &Item)> {
    let mut found = Vec::new();
    for (name, item) in table.iter() {
        match item.as_table_like() {
            Some(inner) => found.extend(
                leaves(inner).into_iter().map(|(key, leaf)| (format!("{name}.{key}"), leaf)),
            ),
            None => found.push((name.to_owned(), item)),
        }
    }
    // TOML gathers `a.x`, `b.y`, `a.z` by table.
    found.sort_by_key(|leaf| leaf.1.span().map(|span| span.start));
    found
}
