//! What valid text means, shown by pairs of spellings that must give the same tree.

use super::tree::{ExprKind, Glyph, StatementKind, TemplatePart};
use super::*;

fn tree(text: &str) -> File {
    let (file, errors) = parse(FileId::default(), text);
    assert_eq!(errors, [], "in {text}");
    file
}

/// The tree of a valid file, printed without its spans. A map is only a span, so it is left out.
pub fn shape(text: &str) -> String {
    let printed = format!("{:?}", tree(text));
    printed
        .split("Span {")
        .map(|part| part.split_once('}').map_or(part, |(_, rest)| rest))
        .collect()
}

fn assert_same(pairs: &[(&str, &str)], wrap: fn(&str) -> String) {
    for (written, meant) in pairs {
        assert_eq!(shape(&wrap(written)), shape(&wrap(meant)), "{written}");
    }
}

fn only(text: &str) -> DeclarationKind {
    let [declaration] = <[_; 1]>::try_from(tree(text).declarations).expect("one declaration");
    declaration.kind
}

fn expression(text: &str) -> ExprKind {
    let DeclarationKind::WinWhen(value) = only(&format!("win when {text}")) else { panic!() };
    value.kind
}

fn statement(text: &str) -> StatementKind {
    let DeclarationKind::Start(mut body) = only(&format!("start {{ {text} }}")) else { panic!() };
    body.statements.remove(0).kind
}

#[test]
fn shapes_tell_groupings_apart() {
    assert_ne!(shape("win when (a - b) - c"), shape("win when a - (b - c)"));
    assert_ne!(shape("puzzle \"a\""), shape("puzzle \"b\""));
}

#[test]
fn operators_bind_as_documented() {
    let pairs = [
        ("a or b and not c == d", "a or (b and (not (c == d)))"),
        ("a in b | 1..=c + 2 * -d.row", "a in (b | (1..=(c + (2 * (-(d.row))))))"),
        ("a - b - c % d / e", "(a - b) - ((c % d) / e)"),
        ("count half == 1", "(count half) == 1"),
        ("no a or no b", "(no a) or (no b)"),
        ("no a and b on c", "(no a) and (b on c)"),
        ("all a | b on c | d and e", "(all (a | b) on (c | d)) and e"),
        ("any a", "not no a"),
        ("x not in s and a not on b", "(not (x in s)) and (not (a on b))"),
        ("1 + if a then b else c + d", "1 + (if a then b else (c + d))"),
        ("all x in s: a or b", "all x in s: (a or b)"),
        ("count x in s == 1", "(count x in s) == 1"),
        ("count(x in s) == 1", "(count x in s) == 1"),
        ("min(count x in s, 3)", "min((count x in s), 3)"),
        ("count - max > count", "((count) - (max)) > (count)"),
    ];
    assert_same(&pairs, |text| format!("win when {text}"));
}

#[test]
fn quantifiers_calls_and_sets_are_told_apart() {
    assert!(matches!(expression("min(a, b)"), ExprKind::Call { .. }));
    assert!(matches!(expression("min x in s: x"), ExprKind::Quantified { body: Some(_), .. }));
    assert!(matches!(expression("any x in s where x"), ExprKind::Quantified { body: None, .. }));
    assert!(matches!(expression("no box on pit"), ExprKind::QuantifiedOn { .. }));
    assert!(matches!(expression("(x in s)"), ExprKind::Binary { .. }));
    assert!(matches!(expression("(x in s where x)"), ExprKind::Comprehension(_)));
    assert!(matches!(expression("[0; n]"), ExprKind::Filled { .. }));
}

#[test]
fn lines_run_on_only_where_they_must() {
    let pairs = [
        ("win when a and\n b", "win when a and b"),
        ("win when f(a\n, {b\n})\nmeter m", "win when f(a, {b}); meter m"),
        ("tile a '#',\n'*'\n  blocks // why\n\n  on bump { }", "tile a '#', '*' blocks on bump {}"),
        ("tile a blocks if b == c on enter { }", "tile a blocks if (b == c) on enter { }"),
        ("output \"a\"\n else \"b\"\n between \"c\"", "output \"a\" else \"b\" between \"c\""),
        ("start\n{\n if a { }\n else { win }\n}", "start { if a { } else { win } }"),
        ("start { x = a\n(b).c = 1 }", "start { x = a; (b).c = 1 }"),
        ("start { if d in {up} { win } }", "start { if (d in {up}) { win } }"),
        ("start { if n > count { step you -d } }", "start { if (n > count) { step (you) (-d) } }"),
        ("win when you on\n  start", "win when you on start"),
        ("meter a\r\nmeter\tb \rmeter\u{a0}c", "meter a\nmeter b\nmeter c\n"),
    ];
    assert_same(&pairs, str::to_string);
}

#[test]
fn every_keyword_but_the_reserved_ones_can_be_a_name() {
    let unusual =
        ["floor", "end", "line", "word", "text", "at", "to", "when", "壁", "клетка", "_1"];
    for word in keyword::KEYWORDS.iter().map(|keyword| keyword.word).chain(unusual) {
        let text = format!(
            "tile {word} 'x' blocks\nvar {word}: 0..=3 = 0\nwin when you on {word}\n\
             move {word}({word} in {word}) {{\n{word} += {word} - 1\nstep {word} {word}\n\
             set {word} to {word}\nif a == {word} {{ become {word} }}\n}}"
        );
        if keyword::is_reserved(word) {
            let (_, errors) = parse(FileId::default(), &format!("meter {word}"));
            assert_eq!(errors[0].code, code::RESERVED_WORD);
        } else {
            assert_eq!(tree(&text).declarations.len(), 4, "{word}");
        }
    }
}

#[test]
fn the_examples_of_keywords_are_valid() {
    for keyword in keyword::KEYWORDS {
        let places = ["_", "tile t _", "start { _ }", "win when _", "start { choose _ }"];
        let parses = |place: &str| {
            parse(FileId::default(), &place.replace('_', keyword.example)).1.is_empty()
        };
        assert!(places.into_iter().any(parses), "{}", keyword.example);
    }
}

#[test]
fn glyphs_are_single_characters_or_integers() {
    let text = r"tile t '\'', ''', '\\', '\u{2588}', '❤️', '/', -1";
    let DeclarationKind::Tile(tile) = only(text) else { panic!() };
    let glyphs: Vec<Glyph> = tile.glyphs.iter().map(|glyphs| glyphs.first).collect();
    assert_eq!(glyphs[..6], ['\'', '\'', '\\', '█', '❤', '/'].map(Glyph::Character));
    assert_eq!(glyphs[6], Glyph::Number(-1));
}

#[test]
fn an_output_is_text_and_expressions() {
    let text = r#"output "{{é}}\u{23}{case + 1}\n""#;
    let DeclarationKind::Output { solved, .. } = only(text) else { panic!() };
    let [TemplatePart::Text(before), TemplatePart::Value(value), TemplatePart::Text(after)] =
        &solved.parts[..]
    else {
        panic!("{solved:?}")
    };
    assert_eq!([before, &text[value.span.range()], after], ["{é}#", "case + 1", "\n"]);
}

#[test]
fn spans_cover_their_own_text_only() {
    let text = "\n tile a blocks  // why\nwin when (a + b) * (c) \n";
    let file = tree(text);
    assert_eq!(&text[file.declarations[0].span.range()], "tile a blocks");
    assert_eq!(&text[file.declarations[1].keyword.range()], "win when");
    let DeclarationKind::WinWhen(value) = &file.declarations[1].kind else { panic!() };
    assert_eq!(&text[value.span.range()], "(a + b) * (c)");
    let StatementKind::Map(rows) = statement("map \"\"\"#//'\"\"\"") else { panic!() };
    assert_eq!(rows.range(), 15..19);
}

#[test]
fn a_broken_declaration_keeps_its_names_and_spares_its_neighbours() {
    let (file, errors) = parse(FileId::default(), "move go { step you\ntile wall '#'");
    let kinds: Vec<_> = file.declarations.iter().map(|declaration| &declaration.kind).collect();
    let [DeclarationKind::Broken { names }, DeclarationKind::Tile(_)] = kinds[..] else { panic!() };
    assert_eq!(
        names.iter().map(|name| &name.text).collect::<Vec<_>>(),
        ["move", "go", "step", "you"]
    );
    assert_eq!(errors.len(), 1);
}

/// Each way to nest, `depth` times over.
fn nestings(depth: usize) -> Vec<String> {
    let nest = |before: &str, open: &str, core: &str, close: &str| {
        format!("{before}{}{core}{}", open.repeat(depth), close.repeat(depth))
    };
    let expressions = [
        ("(", ")"),
        ("f(", ")"),
        ("not ", ""),
        ("1 + ", ""),
        ("", ".row"),
        ("if a then b else ", ""),
        ("any x in ", ""),
        ("(x in ", " and y)"),
        ("no (", ")"),
    ];
    let mut texts: Vec<_> = expressions.map(|(a, b)| nest("win when ", a, "x", b)).into();
    texts.push(nest("var v: ", "set of ", "bool", ""));
    texts.push(nest("start ", "{ try ", "{ }", " }"));
    texts.push(nest("start { ", "if a { } else ", "{ } }", ""));
    texts
}

#[test]
fn deep_nesting_is_refused_and_real_nesting_is_not() {
    for text in nestings(50) {
        tree(&text);
        // A mistake at the core must not make each level try twice.
        let (_, errors) = parse(FileId::default(), &text.replacen("x)", "x x)", 1));
        assert_eq!(errors.len(), usize::from(text.contains("x)")));
    }
    for text in [MAX_DEPTH + 1, 5000].into_iter().flat_map(nestings) {
        let codes: Vec<_> = parse(FileId::default(), &text).1.iter().map(|it| it.code).collect();
        assert_eq!(codes, [code::TOO_DEEP], "{}", &text[..40]);
    }
}

#[test]
fn a_file_may_be_huge_only_in_its_maps() {
    for text in ["a ".repeat(MAX_TOKENS + 1), " ".repeat(MAX_CODE_BYTES + 1)] {
        let codes: Vec<_> = parse(FileId::default(), &text).1.iter().map(|it| it.code).collect();
        assert_eq!(codes, [code::TOO_LONG]);
    }
    tree(&format!("level {{ map \"\"\"{}\"\"\" }}", ".".repeat(2 * MAX_CODE_BYTES)));
}

#[test]
fn only_the_quotes_of_a_real_map_lift_the_limit_on_code() {
    let filler = ".".repeat(100);
    for code in [
        r#"// """"#,
        r#"# """"#,
        "/*\n\"\"\" */",
        r#"'"""'"#,
        r#""\""""#,
        r#""//" '#' '"' ''' '\'' '\' é"#,
        "level { map \"\"\"\n}",
    ] {
        assert!(token::past_limit(&format!("{code}\n{filler}"), 99).is_some(), "{code}");
        let with_map = format!("{code}\nlevel {{ map \"\"\"{filler}\"\"\" }}");
        assert_eq!(token::past_limit(&with_map, 99), None, "{code}");
    }
    let on_one_line = format!(r#""//" '#' '"' ''' '\'' '\' """{filler}""""#);
    assert_eq!(token::past_limit(&on_one_line, 99), None);
    assert_eq!(token::past_limit(r#"ab"""map"""cd"#, 3), Some(12));
}
