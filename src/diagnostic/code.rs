//! The codes of the errors that reading a file can give.

super::codes! {
    UNREADABLE = "file::unreadable",
    TOO_LARGE = "file::too_large",
    NOT_TEXT = "file::not_text",
}
