//! Errors and warnings that say what is wrong, where, and what to do.

use std::fmt::{self, Write as _};

use playset_core::{Fault, Name, printable};

/// How many characters of one line of a message are shown.
const LONGEST_LINE: usize = 2000;

/// Whether a [`Diagnostic`] stops what was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// A spot in a file, with a copy of the line round it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The file, relative to the game folder and with forward slashes.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
    /// The line's text, clipped if it is long.
    pub excerpt: String,
    /// What this spot has to do with the message. It may be empty.
    pub label: String,
}

/// An error or a warning. `Display` gives all of it as plain text that is safe to print.
///
/// ```
/// use playset_catalog::Diagnostic;
///
/// let error = Diagnostic::error("`dash` is blocked").help("run `unblock dash`");
/// assert_eq!(error.to_string(), "error: `dash` is blocked\nhelp: run `unblock dash`");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it is, the main place first.
    pub places: Vec<Place>,
    /// The feature that it is about, such as the one in whose manifest the main place is.
    pub feature: Option<Name>,
}

impl Diagnostic {
    /// An error with no place.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            help: None,
            places: Vec::new(),
            feature: None,
        }
    }

    /// A warning with no place.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::error(message).with_severity(Severity::Warning)
    }

    /// Sets what to do.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Says which feature it is about, unless that is known already.
    #[must_use]
    #[doc(hidden)]
    pub fn about(mut self, feature: Name) -> Self {
        self.feature.get_or_insert(feature);
        self
    }

    /// Adds a whole line of a file that is not TOML, such as a script. Lines count from 1.
    #[must_use]
    pub fn at_line(mut self, file: &str, line: usize, text: &str) -> Self {
        let excerpt = text[..text.floor_char_boundary(200)].to_owned();
        self.places.push(Place { file: file.to_owned(), line, column: 1, excerpt, label: String::new() });
        self
    }

    /// The same, as an error or as a warning.
    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The text of `Display`, with ANSI colours.
    pub fn colored(&self) -> String {
        self.render(true)
    }

    fn render(&self, color: bool) -> String {
        let paint = |code: &str, text: &str| {
            if color { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
        };
        let (word, code) = if self.is_error() { ("error", "1;31") } else { ("warning", "1;33") };
        let mut out = format!("{}: {}", paint(code, word), paint("1", &tidy(&self.message)));
        let width = self.places.iter().map(|place| place.line.to_string().len()).max().unwrap_or(0);
        let margin = " ".repeat(width + 1);
        for Place { file, line, column, excerpt, label } in &self.places {
            let spot = paint("36", &format!("{}:{line}:{column}", tidy(&file.replace('\n', "\\n"))));
            let gutter = paint("2", &format!("{line:>width$} │"));
            let _ = write!(out, "\n{margin}{}[{spot}]\n{gutter} {}", paint("2", "╭─"), tidy(excerpt));
            let _ = write!(out, "\n{margin}{}", paint("2", "╰─"));
            if !label.is_empty() {
                let _ = write!(out, " {}", paint(code, &tidy(label)));
            }
        }
        if let Some(help) = &self.help {
            let _ = write!(out, "\n{}: {}", paint("1;36", "help"), tidy(help));
        }
        out
    }
}

/// Clips the middle of long lines and spells out control characters. Each line after the first gets a
/// margin, so that text from a file cannot pass for a diagnostic of its own.
fn tidy(text: &str) -> String {
    let clip = |line: &str| {
        if line.len() <= LONGEST_LINE {
            return printable(line).into_owned();
        }
        let head = &line[..line.floor_char_boundary(LONGEST_LINE / 2)];
        let tail = &line[line.ceil_char_boundary(line.len() - LONGEST_LINE / 4)..];
        format!("{} … {}", printable(head), printable(tail))
    };
    text.split('\n').map(clip).collect::<Vec<_>>().join("\n    │ ")
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        Self { help: fault.help, ..Self::error(fault.message) }
    }
}

/// Several diagnostics, in the order in which they were found. It derefs to a slice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.iter().any(Diagnostic::is_error)
    }

    /// Keeps the first of those that are equal.
    #[doc(hidden)]
    pub fn dedup(&mut self) {
        let mut seen = rustc_hash::FxHashSet::default();
        self.0.retain(|diagnostic| seen.insert(diagnostic.clone()));
    }

    /// `value` if the list holds no error.
    ///
    /// # Errors
    /// The list.
    #[doc(hidden)]
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.has_errors() { Err(self) } else { Ok(value) }
    }

    /// The text of `Display`, with ANSI colours.
    pub fn colored(&self) -> String {
        self.iter().map(Diagnostic::colored).collect::<Vec<_>>().join("\n\n")
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(all: I) -> Self {
        Self(all.into_iter().collect())
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, more: I) {
        self.0.extend(more);
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// Names in backticks, as a phrase: "`a`, `b` and `c`". A long list is cut short.
pub(crate) fn listed<T: fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 20;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > SHOWN {
        let more = names.drain(SHOWN..).count();
        names.push(format!("{more} more"));
    }
    match names.pop() {
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} and {last}", names.join(", ")),
        None => String::new(),
    }
}
