//! Fills in the files in `templates/`.

use playset_packaging::Files;

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../../templates/", $path))
    };
}
pub(super) use template;

/// Puts each word in the place of its `{{key}}`. What a word holds is never taken for a key.
pub(super) fn fill(files: &[(&str, &str)], words: &[(&str, &str)]) -> Files {
    let fill = |text: &str| {
        let mut parts = text.split("{{");
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (key, rest) = part.split_once("}}").expect("a template closes each key");
            filled.extend([words.iter().find(|word| word.0 == key).map_or("", |word| word.1), rest]);
        }
        filled.into_bytes()
    };
    files.iter().map(|&(path, text)| (path.to_owned(), fill(text))).collect()
}

pub(super) fn under(folder: &str, files: Files) -> impl Iterator<Item = (String, Vec<u8>)> {
    files.into_iter().map(move |(path, bytes)| (format!("{folder}/{path}"), bytes))
}

/// Adds files. One that is there already gains the new text, after an empty line.
pub(super) fn append(files: &mut Files, more: Files) {
    for (path, bytes) in more {
        let file = files.entry(path).or_default();
        file.extend((!file.is_empty()).then_some(b'\n').into_iter().chain(bytes));
    }
}
