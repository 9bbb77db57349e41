//! A recording: as it is, and with the seal that a fuzzer could not find. What is read must survive being written.
#![no_main]

#[allow(dead_code)]
#[path = "../../../host/dev/src/recording/file.rs"]
mod recording;

use recording::{Recording, Writer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Recording::parse(bytes);
    let hash = blake3::Hasher::new().update(bytes).update(&99_u64.to_le_bytes()).finalize();
    let seal = format!(r#"{{"ticks":99,"blake3":"{hash}"}}"#);
    let Ok(read) = Recording::parse(&[bytes, seal.as_bytes()].concat()) else { return };
    let mut writer = Writer::new(read.header.tick_rate, read.header.seed, read.header.role());
    read.entries.iter().for_each(|entry| assert!(writer.add(entry)));
    assert_eq!(Recording::parse(&writer.finish(read.ticks)), Ok(read));
});
