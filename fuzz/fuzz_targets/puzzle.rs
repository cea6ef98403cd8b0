//! Any bytes as a puzzle file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gridwise::robustness::try_puzzle(bytes);
});
