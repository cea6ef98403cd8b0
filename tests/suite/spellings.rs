//! Spelling a puzzle another way changes neither its answers nor the mechanisms that search it.

#[path = "../../benches/race/spellings.rs"]
#[expect(dead_code, reason = "nothing is scattered here")]
mod catalogue;

use crate::mechanisms::mechanisms;
use crate::support::{Folder, files_in};

#[test]
fn every_spelling_keeps_the_answers_and_the_mechanisms() {
    let (folder, mut surprises) = (Folder::with(&[]), Vec::new());
    for file in files_in("benches/spellings", "txt") {
        let puzzle = file.file_stem().unwrap().to_str().unwrap();
        let mut usual = mechanisms(&folder, puzzle);
        // They serve these small levels, but of the workloads only one.
        usual.retain(|it| it != "stencils" || puzzle == "rush-hour");
        for catalogue::Spelling { name, text, setback } in catalogue::of(puzzle) {
            let file = format!("{puzzle}, {name}.puzzle");
            folder.write(&file, text);
            folder.gridwise(&["test", &file]).exits(0);
            let used = mechanisms(&folder, &file);
            if usual.iter().all(|it| used.contains(it)) == setback.is_some() {
                surprises.push(format!("{file}: {used:?}, against {usual:?}"));
            }
        }
    }
    assert!(surprises.is_empty(), "{surprises:#?}");
}

/// How many the search of one level stores.
fn states(folder: &Folder, puzzle: &str) -> u64 {
    let levels = folder.gridwise(&["solve", "--json", puzzle, "-l", "two rooms"]).exits(0).json();
    levels[0]["states"].as_u64().unwrap()
}

#[test]
fn every_spelling_of_sokoban_keeps_its_dead_squares() {
    let folder = Folder::with(&[]);
    let usual = states(&folder, "sokoban");
    let unhindered = catalogue::of("sokoban").into_iter().filter(|it| it.setback.is_none());
    for catalogue::Spelling { name, text, .. } in unhindered {
        folder.write("a.puzzle", text);
        let stored = states(&folder, "a.puzzle");
        assert!(4 * stored <= 5 * usual, "{name} stores {stored} states, against {usual}");
    }
}

#[test]
fn explain_says_when_a_counter_gives_the_dead_squares() {
    let folder = Folder::with(&[]);
    let credits_counter = |spelling: &catalogue::Spelling| {
        folder.write("a.puzzle", &spelling.text);
        let explained = folder.gridwise(&["explain", "--json", "a.puzzle"]).exits(0).json();
        explained.last().unwrap()["mechanisms"][2]["note"].as_str().unwrap().contains("only counts")
    };
    let credited: Vec<_> = catalogue::of("sokoban").into_iter().filter(credits_counter).collect();
    assert_eq!(
        credited.iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["boxes astray in a counter"]
    );
}

#[test]
fn each_world_of_the_benchmark_has_one_answer_however_it_is_written() {
    let maps = [
        ("storms", "Y.<.\n.^>v\n>..G"),
        ("shots", "Y..#.\n>....\n#>..G"),
        ("flames", "Y...#\n.P...\n#..PG"),
        ("logs", "Y....\n~>~~~\n~~~>~\n#G###"),
        ("lasers", "Y....\n.#.P.\nP...G"),
    ];
    for (world, map) in maps {
        let size = format!("{} {}", map.lines().count(), map.lines().next().unwrap().len());
        let folder = Folder::with(&[("map.in", &format!("{size}\n{map}\n"))]);
        let [played, reckoned] = ["", "-reckoned"].map(|spelling| {
            let file =
                format!("{}/benches/worlds/{world}{spelling}.puzzle", env!("CARGO_MANIFEST_DIR"));
            folder.gridwise(&["solve", "--json", &file, "map.in"]).exits(0).json()[0]["answer"]
                .clone()
        });
        assert!(played.is_number() && played == reckoned, "{world}: {played} and {reckoned}");
    }
}
