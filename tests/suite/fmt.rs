//! `gridwise fmt` and the files it is given. The layout itself is tested beside the formatter.

use crate::support::{Folder, gridwise, gridwise_with_input};

const MESSY: &str = "tile floor '.'\npiece you  'S'\nwin   when you on floor";
const TIDY: &str = "tile floor '.'\npiece you  'S'\nwin when you on floor\n";

#[test]
fn every_bundled_puzzle_is_formatted() {
    gridwise(&["fmt", "--check", "puzzles"]).exits(0);
}

#[test]
fn check_names_the_first_line_to_change_and_changes_nothing() {
    let folder = Folder::with(&[("a.puzzle", MESSY), ("b.puzzle", TIDY)]);
    let ran = folder.gridwise(&["fmt", "--check", "a.puzzle", "b.puzzle"]).exits(1);
    assert_eq!(ran.stdout, "a.puzzle:3: not formatted\n");
    assert_eq!(folder.read("a.puzzle"), MESSY);
}

#[test]
fn a_file_with_errors_is_left_alone_and_the_others_are_formatted() {
    let broken = "tlie   floor";
    let misspelt = MESSY.replace("you on", "yuo on");
    let files = [("in/a.puzzle", broken), ("in/b.puzzle", MESSY), ("in/c.puzzle", &misspelt)];
    let folder = Folder::with(&files);
    let ran = folder.gridwise(&["fmt", "in"]).exits(2);
    assert!(ran.stderr.contains("did you mean `tile`?"), "{}", ran.stderr);
    assert_eq!(folder.read("in/a.puzzle"), broken);
    assert_eq!(folder.read("in/b.puzzle"), TIDY);
    assert_eq!(folder.read("in/c.puzzle"), misspelt);
    assert_eq!(folder.path("in").read_dir().unwrap().count(), 3);
}

#[test]
fn standard_input_goes_to_standard_output() {
    assert_eq!(gridwise_with_input(&["fmt", "-"], MESSY).exits(0).stdout, TIDY);
    assert_eq!(gridwise_with_input(&["fmt", "-"], "tlie").exits(2).stdout, "");
}

#[cfg(unix)]
#[test]
fn a_file_is_swapped_whole_keeping_its_links_and_permissions() {
    use std::fs::{File, Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real.puzzle", MESSY)]);
    let (real, link) = (folder.path("real.puzzle"), folder.path("link.puzzle"));
    symlink(&real, &link).unwrap();
    set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
    folder.gridwise(&["fmt", "link.puzzle"]).exits(2);

    set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    let opened_before = File::open(&real).unwrap();
    folder.gridwise(&["fmt", "link.puzzle"]).exits(0);
    assert_eq!(std::io::read_to_string(opened_before).unwrap(), MESSY);
    assert_eq!(folder.read("real.puzzle"), TIDY);
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn comments_in_an_old_encoding_keep_their_bytes() {
    let (folder, comment) = (Folder::with(&[]), b"// \xcf\xf0\xe8\xe2\xe5\xf2\n".as_slice());
    folder.write("a.puzzle", [comment, MESSY.as_bytes()].concat());
    folder.gridwise(&["fmt", "a.puzzle"]).exits(0);
    assert_eq!(
        std::fs::read(folder.path("a.puzzle")).unwrap(),
        [comment, TIDY.as_bytes()].concat()
    );
}

#[test]
fn line_ends_that_were_converted_twice_add_no_rows_to_a_map() {
    let level = "level {\n  map \"\"\"\n    S.\n    ..\n    \"\"\"\n}\n";
    let ran = gridwise_with_input(&["fmt", "-"], [TIDY, level].concat().replace('\n', "\r\r\n"));
    assert!(ran.exits(0).stdout.replace('\r', "").contains("\"\"\"\n    S.\n    ..\n    \"\"\""));
}
