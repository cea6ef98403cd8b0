//! Bytes, as editors and shells really save them, to text.
//!
//! Takes UTF-8 and UTF-16, with or without a byte-order mark, and Windows-1252 (which includes
//! Latin-1) for any line that is not UTF-8. Line ends stay as they are.

use super::ReadError;

/// What MS-DOS editors put at the end of a file.
const CTRL_Z: char = '\x1a';

/// How many bytes at the start of a file decide whether it is UTF-16 or binary.
const SAMPLE: usize = 4096;

/// The bytes 0x80 to 0x9F in Windows-1252. All others are as in Latin-1.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}',
    '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

type ByteOrder = fn([u8; 2]) -> u16;

/// The text, without a byte-order mark or a final Ctrl-Z. Valid UTF-8 is not copied.
pub fn decode(mut bytes: Vec<u8>) -> Result<String, ReadError> {
    let mut text = if let Some(order) = utf16_order(&bytes) {
        from_utf16(&bytes, order)?
    } else {
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        String::from_utf8(bytes).or_else(|mixed| from_mixed(mixed.as_bytes()))?
    };
    if text.contains('\0') {
        return Err(ReadError::NotText);
    }
    if let Some(kept) = text.trim_end().strip_suffix(CTRL_Z) {
        text.truncate(kept.trim_end_matches(CTRL_Z).len());
    }
    Ok(text)
}

/// With no mark, UTF-16 shows in its ASCII characters, each of which has a zero on the same side.
fn utf16_order(bytes: &[u8]) -> Option<ByteOrder> {
    let units = bytes[..bytes.len().min(SAMPLE)].chunks_exact(2);
    let zeros = |side: usize| units.clone().filter(|unit| unit[side] == 0).count();
    let evident = |side: usize| zeros(side) > units.len() / 8 + 4 * zeros(1 - side);
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ if evident(1) => Some(u16::from_le_bytes),
        _ if evident(0) => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn from_utf16(bytes: &[u8], order: ByteOrder) -> Result<String, ReadError> {
    let (pairs, []) = bytes.as_chunks() else { return Err(ReadError::NotText) };
    let units = pairs.iter().map(|&pair| order(pair)).skip_while(|&unit| unit == 0xfeff);
    char::decode_utf16(units).collect::<Result<_, _>>().map_err(|_| ReadError::NotText)
}

/// Decodes each line on its own, so that one Latin-1 title does not spoil UTF-8 glyphs.
fn from_mixed(bytes: &[u8]) -> Result<String, ReadError> {
    let sample = &bytes[..bytes.len().min(SAMPLE)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 0x0e..=0x19)).count();
    if controls > sample.len() / 50 {
        return Err(ReadError::NotText);
    }
    let mut text = String::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
        match str::from_utf8(line) {
            Ok(line) => text.push_str(line),
            Err(_) => text.extend(line.iter().map(|&byte| from_windows_1252(byte))),
        }
    }
    Ok(text)
}

/// The bytes for a new text of a file that held some others. What was taken for Windows-1252 may be in
/// any other such encoding, and would be garbled as UTF-8, so it keeps its bytes.
pub fn encode_like(text: &str, old: &[u8]) -> Vec<u8> {
    let narrow = |text: &str| -> Option<Vec<u8>> {
        let byte_for = |character| (0..=u8::MAX).find(|&it| from_windows_1252(it) == character);
        let bytes: Vec<_> = text.chars().map(byte_for).collect::<Option<_>>()?;
        (decode(bytes.clone()).ok()? == text).then_some(bytes)
    };
    let was_narrow = str::from_utf8(old).is_err()
        && decode(old.to_vec())
            .is_ok_and(|text| narrow(&text).is_some_and(|it| old.starts_with(&it)));
    was_narrow.then(|| narrow(text)).flatten().unwrap_or_else(|| text.into())
}

fn from_windows_1252(byte: u8) -> char {
    match byte {
        0x80..=0x9f => WINDOWS_1252[usize::from(byte - 0x80)],
        _ => char::from(byte),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "tile wall '█', '🧱'\r\n// 迷路\r\n";

    fn decoded(bytes: &[u8]) -> Option<String> {
        decode(bytes.to_vec()).ok()
    }

    #[test]
    fn every_unicode_encoding_gives_the_same_text() {
        for saved in [TEXT.to_string(), format!("\u{feff}{TEXT}"), format!("{TEXT}\x1a")] {
            let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [saved.as_bytes(), &little, &big] {
                assert_eq!(decoded(bytes).as_deref(), Some(TEXT));
            }
        }
    }

    #[test]
    fn a_windows_title_leaves_other_lines_alone() {
        let bytes = [b"; Caf\xe9 \x93one\x94\n".as_slice(), "█.█\n".as_bytes()].concat();
        assert_eq!(decoded(&bytes).as_deref(), Some("; Café “one”\n█.█\n"));
    }

    #[test]
    fn an_empty_file_is_text() {
        assert_eq!(decoded(b"").as_deref(), Some(""));
    }

    #[test]
    fn binary_files_are_refused() {
        let without_zeros: Vec<u8> = (1..=255).collect();
        let png = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
        for bytes in [&without_zeros[..], png, &[0; 64], b"\xff\xfea\0b", b"\xff\xfe\x00\xd8a\0"] {
            assert_eq!(decoded(bytes), None, "{bytes:?}");
        }
    }
}
