//! The name of a bundled puzzle on the first line, then any bytes as its input.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    if let (Some(name), Some(input)) = (parts.next(), parts.next()) {
        gridwise::robustness::try_input(&String::from_utf8_lossy(name), input);
    }
});
