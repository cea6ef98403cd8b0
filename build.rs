//! Lists every `puzzles/*.puzzle` for `src/bundled.rs`, so that bundling a puzzle takes no Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=puzzles");
    let mut entries = String::new();
    for name in puzzle_names(Path::new("puzzles"))? {
        let path = format!("/puzzles/{name}.puzzle");
        entries += &format!(
            "Puzzle {{ name: {name:?}, text: include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?})) }},\n"
        );
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("bundled.rs"), format!("&[\n{entries}]"))
}

fn puzzle_names(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let file = entry?.file_name();
        names.extend(file.to_str().and_then(|file| file.strip_suffix(".puzzle")).map(String::from));
    }
    names.sort();
    Ok(names)
}
