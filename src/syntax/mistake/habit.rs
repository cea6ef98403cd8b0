//! Recognises habits from other languages, and other common slips, where the grammar gave up.

use super::unexpected::Stuck;
use super::{foreign, quote};
use crate::diagnostic::Diagnostic;
use crate::syntax::code;
use crate::syntax::grammar::Rule;
use crate::syntax::token::{Token, TokenKind, open_bracket};

pub fn explain(stuck: &Stuck) -> Option<Diagnostic> {
    else_if(stuck).or_else(|| maximize(stuck)).or_else(|| {
        let found = stuck.found()?;
        wrong_quotes(stuck, found)
            .or_else(|| wrong_word(stuck, found))
            .or_else(|| wrong_operator(stuck, found))
            .or_else(|| on_for_over(stuck, found))
            .or_else(|| wrong_shape(stuck, found))
    })
}

fn else_if(stuck: &Stuck) -> Option<Diagnostic> {
    let words = [stuck.found(), stuck.tokens.get(stuck.start)];
    let word =
        words.into_iter().flatten().find(|w| matches!(w.text, "elif" | "elsif" | "elseif"))?;
    Some(foreign(format!("this language has no `{}`", word.text), word.span, "else if"))
}

fn maximize(stuck: &Stuck) -> Option<Diagnostic> {
    let first = stuck.tokens.first().filter(|it| matches!(it.text, "maximize" | "maximise"))?;
    let help = "`minimize` a meter that counts what is missed, or require the total in `win when`";
    Some(slip("only the least cost can be searched for", first, help))
}

/// `you is on goal`, and `onenter`.
fn wrong_word(stuck: &Stuck, found: &Token) -> Option<Diagnostic> {
    let next = stuck.tokens.get(stuck.at + 1).map(|next| next.text);
    if found.text == "is" && matches!(next, Some("on" | "in" | "not")) {
        return Some(slip("this language has no `is`", found, "remove it").replacement(""));
    }
    let event = found.text.strip_prefix("on")?.trim_start_matches('_').to_lowercase();
    let fix = format!("on {event}");
    matches!(event.as_str(), "enter" | "leave" | "bump").then(|| {
        slip("a trigger begins with two words", found, format!("write `{fix}`")).replacement(fix)
    })
}

fn wrong_quotes(stuck: &Stuck, found: &Token) -> Option<Diagnostic> {
    let wants_glyph =
        [Rule::glyph_range, Rule::character].into_iter().any(|rule| stuck.expects(rule));
    let inside = || &found.text[1..found.text.len() - 1];
    let (message, fix) = match found.kind {
        TokenKind::Text if wants_glyph && !inside().is_empty() => {
            let glyphs: Vec<String> = if inside().starts_with('\\') {
                vec![format!("'{}'", inside())]
            } else {
                inside().chars().map(|glyph| format!("'{glyph}'")).collect()
            };
            ("a glyph stands in single quotes", glyphs.join(", "))
        }
        TokenKind::Word if wants_glyph && found.text.chars().count() == 1 => {
            ("a glyph stands in single quotes", format!("'{}'", found.text))
        }
        TokenKind::Character if stuck.expects(Rule::text) => {
            ("text stands in double quotes", format!("\"{}\"", inside()))
        }
        _ => return None,
    };
    let code = if found.kind == TokenKind::Character { code::UNEXPECTED } else { code::BAD_GLYPH };
    Some(Diagnostic {
        code,
        ..slip(message, found, format!("write {}", quote(&fix))).replacement(fix)
    })
}

fn wrong_operator(stuck: &Stuck, found: &Token) -> Option<Diagnostic> {
    let (message, fix) = match found.text {
        "=" if stuck.expects(Rule::relation) => ("`=` assigns; comparing takes `==`", "=="),
        "is" if stuck.expects(Rule::relation) => ("comparing takes `==`", "=="),
        "mod" if stuck.expects(Rule::arithmetic) => ("the remainder is written `%`", "%"),
        "==" if stuck.expects(Rule::assign) || stuck.expects(Rule::equals) => {
            ("`==` compares; giving a value takes `=`", "=")
        }
        ".." | "-" if stuck.expects(Rule::through) => ("a range of glyphs takes `..=`", "..="),
        ":" if stuck.start > 0 && stuck.at == stuck.start + 1 => ("giving a value takes `=`", " ="),
        ":" if stuck.expects(Rule::kw_in) => ("a name ranges over a set with `in`", " in"),
        _ => return None,
    };
    Some(slip(message, found, format!("write `{}`", fix.trim())).replacement(fix))
}

/// `piece box '*' on goal`.
fn on_for_over(stuck: &Stuck, found: &Token) -> Option<Diagnostic> {
    let [.., glyph, on] = &stuck.tokens[..stuck.at] else { return None };
    let starts_trigger =
        stuck.tokens.get(stuck.at + 1).is_some_and(|next| matches!(next.text, "{" | "by"));
    let is_glyph = matches!(glyph.kind, TokenKind::Character | TokenKind::Number);
    let applies = stuck.tokens[0].text == "piece" && is_glyph && stuck.expects(Rule::kw_enter);
    (applies && found.is_name() && !starts_trigger).then(|| {
        slip("the tile under a piece is given with `over`", on, "write `over`").replacement("over")
    })
}

fn wrong_shape(stuck: &Stuck, found: &Token) -> Option<Diagnostic> {
    let previous = stuck.previous()?;
    let opening = stuck.tokens[stuck.start].text;
    let (message, help) = match found.text {
        "then" | "do" | ":" if stuck.expects(Rule::open_block) => {
            ("statements go between `{` and `}`", "write a block, as in `if you on exit { win }`")
        }
        "(" if previous.is_name() && stuck.expects(Rule::arithmetic) && !found.starts_line() => {
            ("a call's `(` must touch its name", "remove the space before it")
        }
        "," if matches!(opening, "step" | "slide") && stuck.at <= stuck.start + 4 => (
            "only a space stands between the piece and the direction",
            "write it like `step you d`",
        ),
        "|" if matches!(opening, "step" | "slide") && stuck.at == stuck.start + 2 => (
            "several kinds that move together stand in `( )`",
            "write it like `step (you | box) d`",
        ),
        "," if stuck.start == 0 && stuck.expects(Rule::kw_kills) => {
            ("traits are separated by spaces", "remove the comma")
        }
        ":" | "where" if stuck.expects(Rule::close_paren) && is_in_quantifier_call(stuck) => {
            ("a quantifier takes no parentheses", "write it like `sum b in box: b.row`")
        }
        "-" if stuck.at == 2 && previous.span.end == found.span.start && previous.is_name() => {
            ("a name cannot hold `-`", "join its words with `_`")
        }
        "+" if previous.text == "=" && previous.span.end == found.span.start => {
            ("the `+` comes before the `=`", "write `+=`")
        }
        "takes" if opening == "move" && previous.text == "}" => {
            ("`takes` comes before the body", "write it like `move jump takes 2 { … }`")
        }
        _ if found.kind == TokenKind::Map && stuck.expects(Rule::statement) => {
            ("a map begins with the word `map`", "write `map \"\"\"`")
        }
        "else" if stuck.expects(Rule::statement) => {
            ("this `else` follows no `if` or `try`", "put it straight after the `}` of one")
        }
        _ if found.kind == TokenKind::Character && previous.kind == TokenKind::Character => {
            ("glyphs are separated by commas", "add `,` before it")
        }
        _ if found.starts_line()
            && found.wants_more()
            && !stuck.expects_value()
            && is_infix(found) =>
        {
            (
                "a line cannot start with an operator",
                "move it to the end of the line before, or put the whole expression in `( )`",
            )
        }
        _ => return None,
    };
    Some(slip(message, found, help))
}

fn is_infix(token: &Token) -> bool {
    !token.is_opener() && !matches!(token.text, "on" | "not" | "else" | "then" | "when" | "," | ":")
}

/// Whether the innermost open bracket is the one in `sum(`.
fn is_in_quantifier_call(stuck: &Stuck) -> bool {
    let opener = open_bracket(stuck.tokens[..stuck.at].iter());
    let before = opener.and_then(|opener| stuck.tokens[..opener].last());
    before.is_some_and(|word| {
        matches!(word.text, "all" | "any" | "no" | "count" | "sum" | "min" | "max")
    })
}

fn slip(message: &str, found: &Token, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error(code::UNEXPECTED, message).label(found.span, "unexpected here").help(help)
}
