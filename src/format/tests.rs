use proptest::prelude::*;

use crate::diagnostic::FileId;
use crate::syntax::tests::shape;
use crate::syntax::token::{self, TokenKind};

fn formatted(text: &str) -> String {
    super::format(FileId::default(), text).unwrap_or_else(|errors| panic!("{text}\n{errors:#?}"))
}

#[test]
fn a_messy_file_is_laid_out() {
    insta::assert_snapshot!(formatted(include_str!("messy.txt")));
}

#[test]
fn windows_line_ends_are_kept() {
    let text = "level{\r\nmap\"\"\"\r\n#\r\n\"\"\"}";
    assert_eq!(formatted(text), "level {\r\n  map \"\"\"\r\n    #\r\n    \"\"\"\r\n}\r\n");
}

#[test]
fn a_map_with_no_clear_margin_is_left_as_it_is() {
    for map in ["\"\"\"S.G\"\"\"", "\"\"\"\n ##\n  #\"\"\"", "\"\"\"\n#\n      \"\"\""] {
        assert!(formatted(&format!("level{{map {map}}}")).contains(map));
    }
}

/// The comments of a file, and the rows of its maps less the margin of their closing quotes.
fn comments_and_rows(text: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for token in token::scan(FileId::default(), text) {
        if token.is_comment() {
            kept.push(token.text.trim_end());
        } else if token.kind == TokenKind::Map {
            let margin = token.text.lines().last().unwrap().trim_end_matches('"');
            kept.extend(token.text.lines().map(|row| row.strip_prefix(margin).unwrap_or(row)));
        }
    }
    kept
}

/// One of the templates, with each `$` filled from `part`.
fn one_of(
    templates: &'static [&str],
    part: impl Strategy<Value = String>,
) -> impl Strategy<Value = String> {
    (prop::sample::select(templates), prop::collection::vec(part, 3)).prop_map(|(text, parts)| {
        parts.iter().fold(text.to_string(), |text, part| text.replacen('$', part, 1))
    })
}

// In a template, `@` is an expression, `·` is optional space, `~` may also break the line, and `¶`
// parts two statements.
#[rustfmt::skip]
const EXPRESSIONS: &[&str] = &[
    "$·+~$", "$ - ~$", "-·($)", "- -·x", "$ and ~($)·<=~1", "not ($)", "(~$~)", "f(~$~,~to·:·$~,~)",
    "(x not in {~$~,~$})", "[$~;~$]", "a[~$~].row", "count·(x in s where $)", "(0·..=·-1·|·($))",
    "(if $ ~then ~$ ~else ~$)", "(all x in s,~y in t·:~$)", "(no box on pit)",
];
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "step you @", "step (@) -d", "x·+=~@", "hop(~@~)", "win", "read a·,~word b", "expect -1·,~2",
    "let ahead·=~@", "map~\"\"\"\n   # #  \n\n    //.\n   \"\"\"", "map \"\"\"\n\t.\n\t\"\"\"",
];
#[rustfmt::skip]
const COMPOUNDS: &[&str] = &[
    "$¶$", "$¶$¶$", "if @~{~$~}", "if @·{·$·}~else if @·{·}~else~{$¶}", "try{~}", "try·{$}~else·{$}",
    "for x in s where @·{¶$}",
];
#[rustfmt::skip]
const DECLARATIONS: &[&str] = &[
    "tile ice 'a'·..=·'z',~-1 ~blocks if @ ~on enter~{$}·kills", "piece 箱 '📦' over goal", "tile t",
    "piece porter ~with v·:·[set of 0..9~;~2]·=~@", "move go·(~d in ds~)~takes @~{~$~}", "level{$}",
    "let f·(a,·b)·=~@", "output \"{a+1}\"~else~\"\"~between \"\\n\"", "win when ~@", "start{$¶$}",
];

/// A valid file in a careless layout.
fn careless_file() -> impl Strategy<Value = String> {
    let leaf = "x|17|'/'|a_name_long_enough_to_fill_a_line".prop_map(String::from);
    let expression = leaf.prop_recursive(3, 8, 3, |inner| one_of(EXPRESSIONS, inner));
    let simple = prop::sample::select(STATEMENTS).prop_map(String::from);
    let statement = simple.prop_recursive(3, 8, 3, |inner| one_of(COMPOUNDS, inner));
    let declarations = prop::collection::vec(one_of(DECLARATIONS, statement), 1..6);
    (declarations, prop::collection::vec(expression, 4), any::<u64>()).prop_map(
        |(declarations, expressions, seed)| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut text = format!("~{}~", declarations.join("¶"));
            while text.contains('@') {
                text = text.replacen('@', random.choice(&expressions).unwrap(), 1);
            }
            let spaced = |mark: char| match mark {
                '·' => random.choice(["", " ", "\t  "]).unwrap().to_string(),
                '~' => random
                    .choice(["", "", "", " ", " ", "\n", "\n\n  ", " // a \n"])
                    .unwrap()
                    .into(),
                '¶' => random
                    .choice([";", " ;; ", "\n", ";\n\n\n", "\n//b\n;", ";//c\n"])
                    .unwrap()
                    .into(),
                other => other.to_string(),
            };
            text.chars().map(spaced).collect()
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn formatting_keeps_meaning_comments_and_maps(text in careless_file()) {
        let once = formatted(&text);
        prop_assert_eq!(shape(&once), shape(&text));
        prop_assert_eq!(comments_and_rows(&once), comments_and_rows(&text));
    }

    #[test]
    fn formatting_twice_changes_nothing(text in careless_file()) {
        let once = formatted(&text);
        prop_assert_eq!(formatted(&once), once);
    }
}
