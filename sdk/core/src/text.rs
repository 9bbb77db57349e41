//! Helps to word messages about text that came from outside.

use std::borrow::Cow;

/// The candidate that `wrong` is most likely a misspelling of.
pub fn nearest<S: AsRef<str>>(wrong: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let length = wrong.chars().count();
    if length > 255 {
        return None;
    }
    let wrong = wrong.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&wrong, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= length.div_ceil(3) && *distance < length.max(1))
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

/// Help for an unknown name: the nearest candidate, or else the first few of them.
pub fn did_you_mean<S: AsRef<str>>(wrong: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    const SHOWN: usize = 20;
    let candidates: Vec<S> = candidates.into_iter().collect();
    if let Some(near) = nearest(wrong, &candidates) {
        return Some(format!("did you mean `{}`?", near.as_ref()));
    }
    let mut names: Vec<String> = candidates.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    names.sort();
    names.dedup();
    let more = if names.len() > SHOWN { ", …" } else { "" };
    names.truncate(SHOWN);
    (!names.is_empty()).then(|| format!("choose from {}{more}", names.join(", ")))
}

/// Spells out control characters other than line ends and tabs, so that text cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(unsafe_char) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| if unsafe_char(c) { c.escape_unicode().to_string() } else { c.to_string() })
        .collect()
}

/// Like [`printable`], and spells out line ends too, so that a name cannot start a line of its own.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_are_found_and_far_ones_list_the_choices() {
        assert_eq!(nearest("Spcae", ["Escape", "Space"]), Some("Space"));
        assert_eq!(did_you_mean("zzz", ["b", "a"]).unwrap(), "choose from `a`, `b`");
        assert_eq!(did_you_mean("zzz", [""; 0]), None);
    }

    #[test]
    fn escape_sequences_are_spelt_out() {
        assert_eq!(printable("a\u{1b}[2J\né"), "a\\u{1b}[2J\né");
        assert_eq!(one_line("a\nerror: b"), "a\\nerror: b");
    }
}
