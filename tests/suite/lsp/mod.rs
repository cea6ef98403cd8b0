//! The language server, as an editor meets it.

mod editor;

use serde_json::{Value, json};

use editor::Editor;

const MAZE: &str = r#"tile floor '.'
// Nothing gets through.
tile wall  '🧱' blocks
tile goal  'G'
piece you  'S' with pose: {calm, tired} = calm

move walk(d in orthogonal) {
  step you d
  for wall in wall { require wall.row >= 0 }
}
win when you on goal and you.pose == calm

level "bend" {
  expect 4
  map """
    S🧱G
    ...
    """
}
"#;

fn whole_file() -> Value {
    json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } })
}

fn labels(items: &Value) -> Vec<&str> {
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect()
}

fn hover(editor: &mut Editor, place: &str) -> String {
    editor.ask_at("hover", place)["contents"]["value"].as_str().unwrap_or("nothing").to_string()
}

#[test]
fn the_exit_code_tells_whether_shutdown_came_first() {
    let mut editor = Editor::on(MAZE);
    assert_eq!(editor.call("no/such", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.call("textDocument/hover", json!(7)).unwrap_err().code, -32602);
    editor.call("shutdown", Value::Null).unwrap();
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::on(MAZE).exit(), Some(1));
}

#[test]
fn a_quick_fix_clears_its_diagnostic_in_every_encoding() {
    let text = MAZE.replace("blocks", "blokcs").replace('\n', "\r\n");
    for (encoding, column) in [("utf-8", 18), ("utf-16", 16), ("utf-32", 15)] {
        let offered = json!({ "general": { "positionEncodings": ["ebcdic", encoding] } });
        let mut editor = Editor::start(offered, &[]);
        assert_eq!(editor.capabilities["positionEncoding"], encoding);
        editor.open("a.puzzle", &text);
        let [error] = &editor.diagnostics("a.puzzle")[..] else { panic!("not one error") };
        assert_eq!(error["range"]["start"], json!({ "line": 2, "character": column }));

        let asked = json!({ "range": error["range"], "context": { "diagnostics": [] } });
        let fixes = editor.ask("codeAction", asked);
        let edit = &fixes[0]["edit"]["changes"][editor.uri("a.puzzle")][0];
        editor.change(json!({ "range": edit["range"], "text": edit["newText"] }));
        assert_eq!(editor.diagnostics("a.puzzle"), [Value::Null; 0]);
    }
}

#[test]
fn faults_in_names_and_in_maps_are_shown_until_the_file_is_closed() {
    let mut editor = Editor::on(&MAZE.replace("on goal", "on gaol"));
    let message = editor.diagnostics("a.puzzle")[0]["message"].to_string();
    assert!(message.contains("did you mean `goal`?"), "{message}");

    editor.change(json!({ "text": MAZE.replace("...", ".?.") }));
    assert_eq!(editor.diagnostics("a.puzzle")[0]["range"]["start"], editor.position(".^.."));

    let document = json!({ "textDocument": { "uri": editor.uri("a.puzzle") } });
    editor.notify("textDocument/didClose", document);
    assert_eq!(editor.diagnostics("a.puzzle"), [Value::Null; 0]);
}

#[test]
fn hover_explains_cells_names_and_keywords() {
    let mut editor = Editor::on(MAZE);
    let places = [
        "S🧱^G",
        "S^🧱G",
        "^S🧱",
        "^    ...",
        "in ^wall",
        "^step",
        "you ^on",
        "^orthogonal",
        ".^row",
    ];
    let hovers = places.map(|place| format!("# {place}\n{}\n", hover(&mut editor, place)));
    insta::assert_snapshot!(hovers.concat());
}

#[test]
fn hover_knows_where_fences_floors_and_numbers_lie() {
    let hover_in = |head: &str, map: &str, place| {
        let rules = "move go { step you right }\nwin when you.col == 1";
        let text = format!("{head}\n{rules}\nlevel {{ map \"\"\"\n{map}\n\"\"\" }}");
        hover(&mut Editor::on(&text), place).lines().next().unwrap().to_string()
    };
    let fenced = "board fenced\ntile air ' '\ntile bar '|', '-', '+' blocks\npiece you 'S'";
    assert_eq!(
        hover_in(fenced, "+-+-+\n|S| |\n+-+-+", "S^|"),
        "`bar` between `cell(0, 0)` and `cell(0, 1)`"
    );
    let floors = "board floors\ntile air '.'\npiece you 'S'";
    assert_eq!(hover_in(floors, "..\n..\n\n..\nS.", "^S."), "`you` on `air` at `cell(1, 1, 0)`");
    let numbers = "tile air 0..=20\npiece you 99";
    assert_eq!(hover_in(numbers, "99 10 12", "10 1^2"), "`air` at `cell(0, 2)`");
}

#[test]
fn definitions_follow_scopes_even_beside_an_error() {
    let mut editor = Editor::on(&format!("{MAZE}rule half(n) {{ for c in cells {{ step you c + "));
    let pairs = [
        ("step you ^d", "walk(^d in"),
        ("in ^wall", "tile ^wall"),
        ("require wall^.row", "for ^wall"),
        ("you.^pose", "with ^pose"),
        ("== ^calm", "{^calm"),
        ("S🧱^G", "tile ^goal"),
        ("step ^you c", "piece ^you"),
        ("you ^c +", "for ^c in"),
    ];
    for (from, to) in pairs {
        assert_eq!(
            editor.ask_at("definition", from)["range"]["start"],
            editor.position(to),
            "{from}"
        );
    }
    assert_eq!(editor.ask_at("definition", "^orthogonal"), Value::Null);
}

#[test]
fn a_used_file_is_read_from_its_buffer_if_it_is_open() {
    let mut editor = Editor::start(json!({}), &[("my rules.puzzle", MAZE)]);
    editor.open("pack.puzzle", "use \"my rules.puzzle\"\nlose when you on wall");
    assert_eq!(editor.diagnostics("pack.puzzle"), [Value::Null; 0]);
    assert_eq!(editor.ask_at("definition", "^wall")["uri"], editor.uri("my rules.puzzle"));

    let the_use = editor.position("use ^");
    editor.open("my rules.puzzle", &MAZE.replace("on goal", "on gaol"));
    assert_eq!(editor.diagnostics("pack.puzzle")[0]["range"]["start"], the_use);
}

#[test]
fn completion_suits_the_place() {
    let text = format!("{MAZE}board \nti\nmove run(e in adjacent) {{\n  sl\n  require you. == ");
    let mut editor = Editor::on(&text);
    let cases = [
        ("\nti^\n", "tile", "you"),
        ("board ^", "hex", "tile"),
        ("sl^", "slide", "tile"),
        ("you.^ ==", "pose", "goal"),
        ("you. == ^", "e", "d"),
        ("'G'^\n", "kills", "step"),
        ("step you ^d", "d", "walk"),
    ];
    for (place, offered, withheld) in cases {
        let items = editor.ask_at("completion", place);
        let labels = labels(&items);
        assert!(labels.contains(&offered) && !labels.contains(&withheld), "{place}: {labels:?}");
    }
    for prose in ["Nothing ^gets", ".^..", "\"be^nd", "tile ^goal", ">^= 0", "expect 4^"] {
        assert_eq!(editor.ask_at("completion", prose), json!([]), "{prose}");
    }
}

#[test]
fn semantic_tokens_cover_code_and_maps() {
    let mut editor = Editor::on(MAZE);
    let types = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"].clone();
    let data = editor.ask("semanticTokens/full", json!({}))["data"].take();
    let data: Vec<usize> = serde_json::from_value(data).unwrap();
    let lines: Vec<Vec<u16>> = MAZE.lines().map(|line| line.encode_utf16().collect()).collect();
    let (mut line, mut start, mut shown) = (0, 0, String::new());
    for &[down, right, length, kind, _] in data.as_chunks().0 {
        (line, start) = (line + down, if down == 0 { start + right } else { right });
        let text = String::from_utf16(&lines[line][start..start + length]).unwrap();
        let gap = if down == 0 { " " } else { "\n" };
        shown += &format!("{gap}{}<{text}>", types[kind].as_str().unwrap());
    }
    insta::assert_snapshot!(shown.trim_start());
}

#[test]
fn formatting_replaces_the_text_unless_it_is_tidy_or_broken() {
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    let mut editor = Editor::on(&MAZE.replace("step you", "step   you"));
    assert_eq!(editor.ask("formatting", options.clone())[0]["newText"], MAZE);
    editor.change(json!({ "text": MAZE }));
    assert_eq!(editor.ask("formatting", options.clone()), json!([]));
    editor.change(json!({ "text": "tlie   a" }));
    assert_eq!(editor.ask("formatting", options), Value::Null);
}

#[test]
fn each_level_has_its_answer_beside_it() {
    let more =
        r#"level { expect 1; map """S.G""" }; level { map """S🧱G""" }; level { map """?""" }"#;
    let mut editor = Editor::on(&format!("{MAZE}{more}"));
    let hints = editor.ask("inlayHint", json!({ "range": whole_file() }));
    assert_eq!(labels(&hints), ["answer 4", "answer 2, but expects 1", "unsolvable", "has errors"]);
    assert_eq!(hints[0]["position"], editor.position("\"bend\"^"));
}

#[test]
fn a_level_too_large_to_solve_is_unknown_and_a_failing_rule_is_shown() {
    let rules = |limit: &str| {
        format!(
            "tile floor\nvar n: 0..={limit} = 0\nmove add_one {{ n += 1 }}\nwin when n == 99999999\n\
             level {{ rows = 1; cols = 1 }}"
        )
    };
    let mut editor = Editor::on(&rules("99999999"));
    let hints = editor.ask("inlayHint", json!({ "range": whole_file() }));
    assert!(labels(&hints)[0].starts_with("unknown, at least "), "{hints}");

    editor.change(json!({ "text": rules("3") }));
    while !editor.diagnostics("a.puzzle").iter().any(|it| it["severity"] == 1) {}
    assert_eq!(
        labels(&editor.ask("inlayHint", json!({ "range": whole_file() }))),
        ["a rule fails"]
    );
}

#[test]
fn every_feature_answers_while_a_file_is_typed_out() {
    let mut editor = Editor::on("");
    let end = whole_file()["end"].clone();
    let mut diagnosed = 0;
    for character in MAZE.chars() {
        editor.change(json!({ "range": { "start": end, "end": end }, "text": character }));
        diagnosed += usize::from(!editor.diagnostics("a.puzzle").is_empty());
        for method in ["hover", "definition", "completion", "semanticTokens/full"] {
            editor.ask(method, json!({ "position": end }));
        }
    }
    assert!(diagnosed > MAZE.len() / 2);
    assert_eq!(labels(&editor.ask("inlayHint", json!({ "range": whole_file() }))), ["answer 4"]);
}
