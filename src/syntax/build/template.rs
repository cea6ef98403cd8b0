//! Builds the text of an `output`, parsing the expression in each `{…}`.

use super::Depth;
use super::expression::expression;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::grammar::{self, Node, Rule};
use crate::syntax::literal::{self, within};
use crate::syntax::tree::{Expr, Template, TemplatePart};
use crate::syntax::{Parsed, code};

/// A template is one token, so the limit on tokens does not bound the expressions inside it.
const MAX_BYTES: usize = 65_536;

pub(super) fn template(node: &Node) -> Parsed<Template> {
    let (quoted, span) = (node.text(), node.span());
    if quoted.len() > MAX_BYTES {
        return Err(too_long(within(span, 0..1)).into());
    }
    let (mut at, end) = (1, quoted.len() - 1);
    let mut parts = Vec::new();
    while at < end {
        let rest = &quoted[at..end];
        if rest.starts_with('{') && !rest.starts_with("{{") {
            let (value, length) = hole(rest, within(span, at..end))?;
            parts.push(TemplatePart::Value(value));
            at += length;
            continue;
        }
        let (text, length) = plain(rest, within(span, at..end))?;
        match parts.last_mut() {
            Some(TemplatePart::Text(before)) => before.push_str(&text),
            _ => parts.push(TemplatePart::Text(text)),
        }
        at += length;
    }
    Ok(Template { parts })
}

/// The doubled brace, the escape or the run of ordinary text that starts `rest`, and its length.
fn plain(rest: &str, span: Span) -> Parsed<(String, usize)> {
    let length = match rest.as_bytes() {
        [b'{', b'{', ..] | [b'}', b'}', ..] => return Ok((rest[..1].to_string(), 2)),
        [b'}', ..] => return Err(lone_closer(within(span, 0..1)).into()),
        [b'\\', ..] => literal::escape_length(rest),
        _ => rest.find(['{', '}', '\\']).unwrap_or(rest.len()),
    };
    Ok((literal::unescape(&rest[..length], span)?, length))
}

/// The expression of the `{…}` that starts `rest`, and the length with its braces.
fn hole(rest: &str, span: Span) -> Parsed<(Expr, usize)> {
    let node = grammar::parse(Rule::hole, rest, span).map_err(|_| bad_hole(rest, span))?;
    Ok((expression(&node.get(Rule::expression), Depth::TOP)?, node.span().range().len()))
}

fn bad_hole(rest: &str, span: Span) -> Diagnostic {
    let Some(closer) = rest.find('}') else {
        return Diagnostic::error(code::BAD_TEMPLATE, "this `{` in the output is never closed")
            .label(within(span, 0..1), "opened here")
            .help(
                "add `}`, or write `{{` to print a brace; quotes cannot stand between the braces, \
                 so name such a value with `let`",
            );
    };
    Diagnostic::error(code::BAD_TEMPLATE, "the braces in an output must hold one expression")
        .label(within(span, 0..closer + 1), "not an expression")
        .help("write a value such as `{answer}`, or `{{` and `}}` to print braces")
}

fn lone_closer(span: Span) -> Diagnostic {
    Diagnostic::error(code::BAD_TEMPLATE, "this `}` in the output closes nothing")
        .label(span, "no `{` before it")
        .help("write `}}` to print a brace")
        .replacement("}}")
}

fn too_long(span: Span) -> Diagnostic {
    Diagnostic::error(code::TOO_LONG, format!("this output text is over {MAX_BYTES} bytes long"))
        .label(span, "starts here")
        .help("shorten it")
}
