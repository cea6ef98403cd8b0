//! The options of the `board` declaration.

use super::code;
use super::findings::Findings;
use crate::diagnostic::{Diagnostic, closest};
use crate::rules::Topology;
use crate::syntax::tree::Name;

const OPTIONS: [&str; 4] = ["hex", "wraps", "floors", "fenced"];

/// A misspelt option counts, so that the rules that need it are not blamed.
pub fn guess(words: &[Name]) -> Topology {
    let [hex, wraps, floors, fenced] = OPTIONS.map(|option| {
        words.iter().any(|word| word.text == option || closest(&word.text, [option]).is_some())
    });
    Topology { hex, wraps, floors, fenced }
}

pub fn check(options: &[Name], findings: &mut Findings) -> Topology {
    for option in options.iter().filter(|option| !OPTIONS.contains(&option.text.as_str())) {
        let message = format!("there is no board option `{}`", option.text);
        findings.error(
            Diagnostic::error(code::BAD_BOARD, message)
                .label(option.span, "not an option")
                .help("use `hex`, `wraps`, `floors` or `fenced`; a plain board needs no `board`")
                .did_you_mean(&option.text, OPTIONS),
        );
    }
    let find = |word: &str| options.iter().find(|option| option.text == word);
    if let (Some(fenced), Some(other)) = (find("fenced"), find("hex").or(find("floors"))) {
        let message = format!("a board cannot be both `fenced` and `{}`", other.text);
        findings.error(
            Diagnostic::error(code::BAD_BOARD, message)
                .label(fenced.span, "fences are drawn between the cells of one square grid")
                .label(other.span, "which this board is not")
                .help("remove one of the two"),
        );
    }
    guess(options)
}
