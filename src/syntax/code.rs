//! The codes of syntax errors.

crate::diagnostic::codes! {
    UNEXPECTED = "syntax::unexpected",
    UNKNOWN_KEYWORD = "syntax::unknown_keyword",
    MISPLACED = "syntax::misplaced",
    RESERVED_WORD = "syntax::reserved_word",
    FOREIGN = "syntax::foreign",
    UNCLOSED = "syntax::unclosed",
    UNOPENED = "syntax::unopened",
    STRAY_CHARACTER = "syntax::stray_character",
    BAD_GLYPH = "syntax::bad_glyph",
    BAD_ESCAPE = "syntax::bad_escape",
    BAD_NUMBER = "syntax::bad_number",
    BAD_TEMPLATE = "syntax::bad_template",
    CHAINED = "syntax::chained",
    TOO_DEEP = "syntax::too_deep",
    TOO_LONG = "syntax::too_long",
}
