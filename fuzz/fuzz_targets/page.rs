#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| scribe_fuzz::reads_soundly(
    "<PcGts>", input, "</PcGts>"
));
