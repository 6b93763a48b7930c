//! What an output's name says about its contents.

use std::path::Path;

/// The extension, in lower case.
pub fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// A warning, if the name of a chart promises another format.
pub fn warn_unless_svg(path: &Path) -> Option<String> {
    let is_svg = ["", "svg", "gz", "zst"].contains(&&*extension(path));
    let name = path.display();
    (!is_svg)
        .then(|| format!("{name} holds svg, despite its name; no other kind of chart is drawn"))
}
