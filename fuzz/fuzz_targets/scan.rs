#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| scribe_imaging::fuzzing::read_headers(input));
