//! A pack's archive: as a zip file, and as `path`, line end, content, with a zero byte between files.
//!
//! The second form gets true checksums, which a fuzzer could not find.
#![no_main]

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use playset_packaging::Archive;
use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

fn zipped(text: &str) -> Option<Vec<u8>> {
    let mut files = BTreeMap::from_iter(text.split('\0').filter_map(|file| file.split_once('\n')));
    let listed = |content: &str| json!({ "size": content.len(), "blake3": blake3::hash(content.as_bytes()).to_string() });
    let list = BTreeMap::from_iter(files.iter().map(|(path, content)| (*path, listed(content))));
    let index = json!({ "format": 1, "name": "a", "version": "1.0.0", "files": list }).to_string();
    files.entry("pack.json").or_insert(&index);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(path, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .ok()?;
        zip.write_all(content.as_bytes()).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let wrapped = str::from_utf8(bytes).ok().and_then(zipped);
    if let Err(faults) = Archive::read(Cursor::new(wrapped.as_deref().unwrap_or(bytes))) {
        assert!(!faults.to_string().contains('\x1b'));
    }
});
