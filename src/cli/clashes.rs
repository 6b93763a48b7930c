//! Keeps a run from writing over what it reads.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::destination::{is_same_file, resolve};

/// Refuses an output that is also an input or another output. `-` is the standard stream.
pub fn refuse_clashes(inputs: &[&Path], outputs: &[&Path]) -> anyhow::Result<()> {
    struct Identity(Option<Metadata>, Option<PathBuf>);
    let identify = |path: &Path, stream: &str| match path == Path::new("-") {
        true => Identity(fs::metadata(stream).ok(), None),
        false => Identity(fs::metadata(path).ok(), resolve(path).ok().flatten()),
    };
    let clash = |a: &Identity, b: &Identity| match (&a.0, &b.0) {
        (Some(first), _) if !first.is_file() => false,
        (Some(first), Some(second)) if is_same_file(first, second) => true,
        _ => a.1.is_some() && a.1 == b.1,
    };
    let shown = |path: &Path| {
        if path == Path::new("-") {
            "standard output".into()
        } else {
            path.display().to_string()
        }
    };
    let written: Vec<Identity> = outputs
        .iter()
        .map(|output| identify(output, "/dev/stdout"))
        .collect();
    for (index, output) in written.iter().enumerate() {
        let both_standard =
            |other: usize| outputs[other] == outputs[index] && outputs[index] == Path::new("-");
        if (0..index).any(|other| clash(&written[other], output) || both_standard(other)) {
            bail!(
                "two outputs would both go to {}; name another file for one of them",
                shown(outputs[index])
            );
        }
    }
    if written
        .iter()
        .any(|output| output.0.as_ref().is_some_and(Metadata::is_file))
    {
        for &input in inputs {
            // Of `archive.zip/member`, it is the archive that would be lost.
            let input = input
                .ancestors()
                .find(|path| path.is_file())
                .filter(|_| input != Path::new("-"))
                .unwrap_or(input);
            let read = identify(input, "/dev/stdin");
            if let Some(index) = written.iter().position(|output| clash(output, &read)) {
                bail!(
                    "{} is also an input; write to another file",
                    shown(outputs[index])
                );
            }
        }
    }
    Ok(())
}
