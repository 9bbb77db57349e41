//! Splits a line into words.

use std::borrow::Cow;

use playset_core::Fault;

/// A word without its quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Word {
    pub text: String,
    /// The byte of the line at which it starts.
    pub start: usize,
    /// Whether it starts with a quote, so that it is never a flag.
    pub quoted: bool,
}

/// How a line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    Space,
    Word,
    OpenQuote,
    Comment,
}

/// Inside double quotes, `\"` and `\\` stand for one character. Any other backslash is itself, as in a path.
pub(super) fn split(line: &str) -> (Vec<Word>, End) {
    let (mut words, mut end) = (Vec::<Word>::new(), End::Space);
    let mut chars = line.char_indices().peekable();
    while let Some((start, c)) = chars.next() {
        match (end, c) {
            (End::Space | End::Word, '#') => return (words, End::Comment),
            (End::Space | End::Word, _) if c.is_whitespace() => end = End::Space,
            (End::OpenQuote, '"') => end = End::Word,
            _ => {
                if end == End::Space {
                    words.push(Word { text: String::new(), start, quoted: c == '"' });
                    end = End::Word;
                }
                if c == '"' {
                    end = End::OpenQuote;
                } else if let Some(word) = words.last_mut() {
                    let escapes = end == End::OpenQuote && c == '\\';
                    let escaped = chars.next_if(|(_, next)| escapes && matches!(next, '"' | '\\'));
                    word.text.push(escaped.map_or(c, |(_, next)| next));
                }
            }
        }
    }
    (words, end)
}

/// The words of a finished line.
pub(super) fn parse(line: &str) -> Result<Vec<Word>, Fault> {
    match split(line) {
        (_, End::OpenQuote) => Err(Fault::new("a quote is not closed").help("end it with `\"`")),
        // Whoever types straight quotes can mean any character.
        (words, _) if line.contains('"') => Ok(words),
        (words, _) => words.iter().find_map(|word| slip(&word.text)).map_or(Ok(words), Err),
    }
}

/// What an editor or an encoding may have done to a word. It would pass for a part of a name.
fn slip(word: &str) -> Option<Fault> {
    let after_dash = word.strip_prefix(['–', '—', '−']);
    let (what, help) = if word.contains(['“', '”', '„']) || word.starts_with('‘') {
        ("curly quotes", "type straight ones (\")")
    } else if after_dash.is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
        ("a long dash", "type `-` before a number or tag, and `--` before a flag")
    } else if word.contains(['\u{200b}', '\u{feff}']) {
        ("an invisible character", "type it again")
    } else if word.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        ("bytes that are not UTF-8 text", "save the script as UTF-8")
    } else {
        return None;
    };
    Some(Fault::new(format!("`{word}` has {what}")).help(help))
}

/// Text as one word of a line.
pub(super) fn quote(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c == '"' || c == '#') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(line: &str) -> Vec<String> {
        parse(line).unwrap().into_iter().map(|word| word.text).collect()
    }

    #[test]
    fn quotes_keep_spaces_and_hashes_and_a_bare_hash_starts_a_comment() {
        assert_eq!(texts(r##"  spawn "red #1" actor="a b"# why not"##), ["spawn", "red #1", "actor=a b"]);
        assert_eq!(texts(r"switch modes\ctf.toml"), ["switch", r"modes\ctf.toml"]);
        assert!(parse("spawn \"open").is_err());
    }

    #[test]
    fn any_text_survives_being_quoted() {
        for text in ["", "plain", "two words", r#"say "hi""#, r"a \ b\", "#", "é 冲", r"c:\x"] {
            assert_eq!(texts(&quote(text)), [text]);
        }
    }
}
