//! The names that a new pack may have.

use playset::Diagnostic;

use playset_packaging::is_device;

const LONGEST: usize = 64;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct \
    super trait true try type typeof unsafe unsized use virtual where while yield";

/// Rust's own crates, cargo's own folders, and what the new crate depends on or tests with.
const TAKEN: &str = "alloc core proc_macro std test build deps examples incremental play serde playset";

/// A name that suits a folder on any system, a TOML key and, for a source pack, a crate.
pub(crate) struct FeatureName(String);

impl FeatureName {
    pub fn parse(text: &str, has_code: bool) -> Result<Self, Diagnostic> {
        let name = Self(text.to_owned());
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-".contains(c);
        let is_in = |list: &str| has_code && list.split(' ').any(|word| word == name.as_crate());
        let other = format!("choose another, such as `my_{text}`");
        let (problem, help) =
            if !text.starts_with(|c: char| c.is_ascii_lowercase()) || !text.chars().all(is_plain) {
                (
                    "is not a plain name",
                    "use small letters, digits, _ and -, and start with a letter, as in `double_jump`",
                )
            } else if text.len() > LONGEST {
                ("is too long", "use up to 64 characters")
            } else if has_code && name.as_crate().contains("__") {
                ("has two separators in a row", "use one _ or - between words")
            } else if is_device(text) {
                ("is not a name that Windows allows for a folder", &*other)
            } else if is_in(KEYWORDS) {
                ("is a Rust keyword", &*other)
            } else if is_in(TAKEN) || has_code && name.as_crate().starts_with("playset_") {
                ("is taken by Rust, cargo or the SDK", &*other)
            } else {
                return Ok(name);
            };
        Err(Diagnostic::error(format!("`{text}` {problem}, so a pack cannot be called that")).help(help))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `double-jump` as `double_jump`.
    pub fn as_crate(&self) -> String {
        self.0.replace('-', "_")
    }

    /// `double-jump` as `DoubleJump`.
    pub fn as_type(&self) -> String {
        let words = self.0.split(['_', '-']).filter_map(|word| word.split_at_checked(1));
        words.map(|(first, rest)| first.to_ascii_uppercase() + rest).collect()
    }

    /// Whether the two would meet as folders or as libraries.
    pub fn collides_with(&self, other: &str) -> bool {
        other.replace('-', "_").eq_ignore_ascii_case(&self.as_crate())
    }
}
