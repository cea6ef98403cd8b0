//! `file:` URIs to and from paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The path of a file on this computer. A buffer that was never saved has none.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.0.strip_prefix("file://")?;
    let path = percent_decode_str(rest.trim_start_matches("localhost")).decode_utf8().ok()?;
    let from_root = path.strip_prefix('/')?;
    Some(PathBuf::from(if cfg!(windows) { from_root } else { &path }))
}

pub fn from_path(path: &Path) -> Option<Uri> {
    let text = path.to_str().filter(|_| path.is_absolute())?;
    let text = text.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    Some(Uri(format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ESCAPED))))
}

/// One spelling for a file, however it was reached.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
