//! The host's side of a sandboxed pack's calls, from a module that hands over whatever the input says.
#![no_main]

#[allow(dead_code)]
#[path = "../../it/sandbox/puppet.rs"]
mod puppet;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| puppet::exercise(bytes));
