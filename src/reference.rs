//! Keeps the generated parts of the docs equal to the tables that they come from.

const MARKER: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test the_docs -->\n";

/// Asserts that `page` ends in `generated`, or with `UPDATE_DOCS` set, makes it so.
pub(crate) fn assert_documented(page: &str, generated: &str) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (written, documented) = text.split_once(MARKER).expect("the page has the marker");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, [written, MARKER, generated].concat()).unwrap();
    }
    assert!(
        documented == generated,
        "docs/{page} is out of date: UPDATE_DOCS=1 cargo test the_docs"
    );
}
