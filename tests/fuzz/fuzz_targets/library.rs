//! The check that a library passes before it is opened. Nothing is ever opened here.
#![no_main]

use playset_loader::{Expected, inspect};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) =
        inspect(bytes).and_then(|found| found.verify(Expected { name: "alpha", version: "1.0.0" }))
    {
        assert!(!error.to_string().is_empty() && !error.help().is_empty());
    }
});
