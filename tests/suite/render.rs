//! `gridwise render`.

use std::fs::{read_to_string, write};

use roxmltree::{Document, Node};

use crate::support::{Folder, files_in, is_updating, root};

/// The file that `render` writes, given these arguments and `own.puzzle`.
fn render(own: &str, arguments: &[&str], file: &str) -> String {
    let folder = Folder::with(&[("own.puzzle", own)]);
    folder.gridwise(&[&["render", "-o", file], arguments].concat()).exits(0);
    folder.read(file)
}

fn of_class<'a>(image: &'a Document, class: &str) -> Vec<Node<'a, 'a>> {
    image.descendants().filter(|node| node.attribute("class") == Some(class)).collect()
}

fn texts<'a>(image: &'a Document, class: &str) -> Vec<&'a str> {
    of_class(image, class).iter().filter_map(Node::text).collect()
}

/// The first drawing of a page.
fn drawing(page: &str) -> Document<'_> {
    let (start, end) = (page.find("<svg").unwrap(), page.find("</svg>").unwrap());
    Document::parse(&page[start..end + "</svg>".len()]).unwrap()
}

#[test]
fn the_picture_in_the_readme_is_current() {
    let (path, image) =
        (root().join("docs/swipe-bo.svg"), render("", &["swipe-bo", "-l", "grand tour"], "bo.svg"));
    if is_updating() {
        write(&path, &image).unwrap();
    }
    let kept = read_to_string(path).unwrap();
    assert!(kept.lines().eq(image.lines()), "run `INSTA_UPDATE=always cargo test render`");
}

#[test]
fn every_bundled_puzzle_makes_a_well_formed_image_and_page() {
    for puzzle in files_in("puzzles", "puzzle") {
        let arguments = [puzzle.to_str().unwrap(), "--level", "1"];
        let (image, page) = (render("", &arguments, "a.svg"), render("", &arguments, "a.html"));
        assert_eq!(texts(&Document::parse(&image).unwrap(), "title").len(), 1);
        assert!(drawing(&page).descendants().any(|node| node.has_tag_name("path")));
        for unwanted in ["NaN", "href", "src=", "url("] {
            assert!(
                !image.contains(unwanted) && !page.contains(unwanted),
                "{arguments:?}: {unwanted}"
            );
        }
    }
}

#[test]
fn moves_are_numbered_and_a_slide_keeps_its_bends() {
    let own = "use \"swipe-bo\"\nlevel { map \"\"\"\nS.#..\n.R..D\n....E\n\"\"\" }";
    let image = render(own, &["own.puzzle"], "a.svg");
    let image = Document::parse(&image).unwrap();
    assert_eq!(texts(&image, "number"), ["1", "2"]);
    // Down one cell, right for three and down one, each in the lane to its right.
    let slide = of_class(&image, "track")[1].attribute("d").unwrap();
    for leg in ["M82.5,58 82.5,78", "M106,101.5 126,101.5", "M226.5,106 226.5,126"] {
        assert!(slide.contains(leg), "{slide}");
    }
}

#[test]
fn a_crowded_tray_gets_a_picture_for_each_move() {
    let image = render("", &["rush-hour", "--level", "one lorry"], "a.svg");
    let image = Document::parse(&image).unwrap();
    let captions = texts(&image, "note").into_iter().filter(|text| text.contains("drive("));
    assert_eq!((captions.count(), of_class(&image, "rigid").len()), (3, 4 * 3 + 2));
}

#[test]
fn a_page_shows_each_position_between_the_right_moves() {
    let own = "use \"cleaning-robot\"\nlevel { map \"\"\"o*.*\"\"\" }";
    let page = render(own, &["own.puzzle"], "a.html");
    let drawing = drawing(&page);
    let layers = |holds: fn(&Node) -> bool| {
        let layers = drawing.descendants().filter(|it| it.children().any(|child| holds(&child)));
        let spans =
            layers.filter_map(|it| Some((it.attribute("data-from")?, it.attribute("data-until"))));
        spans.collect::<Vec<_>>()
    };
    let robot = layers(|node| node.text() == Some("o"));
    assert_eq!(robot, [("0", Some("1")), ("1", Some("2")), ("2", Some("3")), ("3", None)]);
    let cleaned = layers(|node| node.has_tag_name("path"));
    assert_eq!(cleaned, [("1", None), ("3", None)]);
    assert!(page.contains(r#"<button data-status="time=3">walk(right)</button>"#));
}

#[test]
fn titles_and_glyphs_stay_text_and_colours_are_kept() {
    let own = r#"puzzle "</title><b>&\"\u{1}\u{ffff}"
        tile floor '.'
        tile odd '<', '&' stops color "teal"
        piece you '"'
        move go { step you right }
        win when you.col == 2
        level "</script><i>" { map """
          "<&
          """ }"#;
    let image = render(own, &["own.puzzle"], "a.svg");
    let parsed = Document::parse(&image).unwrap();
    let title = texts(&parsed, "title")[0];
    assert!(title.starts_with("</title><b>&\"") && title.ends_with(": </script><i>"), "{title}");
    assert_eq!(texts(&parsed, "glyph")[..3], ["<", "&", "\""]);
    assert!(image.contains("#008080"));
    let page = render(own, &["own.puzzle"], "a.html");
    assert!(!page.contains("<b>") && !page.contains("<i>") && page.contains("&lt;/script&gt;"));
}

#[test]
fn levels_without_a_solution_are_drawn_and_say_why() {
    let image = render("", &["maze"], "a.svg");
    let notes = texts(&Document::parse(&image).unwrap(), "note").join(" ");
    assert!(notes.contains("11 moves") && notes.contains("unsolvable"), "{notes}");

    let folder = Folder::with(&[]);
    folder
        .gridwise(&["render", "klotski", "-l", "classic", "--max-states", "9", "-o", "a.svg"])
        .exits(3);
    assert!(folder.read("a.svg").contains(">unknown<"));
}

#[test]
fn a_refusal_says_why_and_leaves_the_old_file() {
    let own = "use \"knight-moves\"\nlevel { rows = 600; cols = 600; add knight at cell(0, 0); goal = cell(1, 2) }";
    let folder = Folder::with(&[("own.puzzle", own), ("a.svg", "old")]);
    let refusal = |puzzle, file| folder.gridwise(&["render", puzzle, "-o", file]).exits(2).stderr;
    assert!(refusal("own.puzzle", "a.svg").contains("too much to draw"));
    assert!(refusal("maze", "own.puzzle").contains("must end in .svg"));
    assert!(refusal("maze", "missing/a.svg").contains("cannot write `missing/a.svg`"));
    assert_eq!((folder.read("a.svg"), folder.read("own.puzzle")), ("old".into(), own.into()));
}

#[test]
fn a_page_follows_gates_and_goals_that_are_laid_in_play() {
    let page = |blocks: &str| {
        let own = format!(
            "tile floor '.'\ntile gate blocks if {blocks}\ntile goal 'G'\npiece you 'S'\n\
             tile pad 'P' on enter {{ set cell(0, 5) to gate; set cell(0, 4) to goal }}\n\
             piece box '$', '*' over goal\nmove walk(d in orthogonal) {{ step you d }}\n\
             win when you.col == 3\nlevel {{ map \"\"\"SP..$.\"\"\" }}"
        );
        render(&own, &["own.puzzle"], "a.html")
    };
    let [open, shut] = ["time > 50", "time < 50"].map(page);
    assert_ne!(open, shut);
    assert!(open.contains(">*<"));
}
