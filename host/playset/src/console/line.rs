//! What goes into a console, and what is left to do afterwards.

/// A line to run. A plain `&str` is one that comes from no file.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    text: &'a str,
    pub(super) place: Option<(&'a str, usize)>,
}

impl<'a> Line<'a> {
    /// A line of a script, which errors will point at. Lines count from 1.
    pub fn at(file: &'a str, number: usize, text: &'a str) -> Self {
        Self { text, place: Some((file, number)) }
    }

    /// The text of a line that has these words, each in quotes if it needs them.
    #[doc(hidden)]
    pub fn join(words: &[impl AsRef<str>]) -> String {
        Vec::from_iter(words.iter().map(|word| super::words::quote(word.as_ref()))).join(" ")
    }

    /// What it says.
    pub fn text(&self) -> &'a str {
        self.text
    }
}

impl<'a> From<&'a str> for Line<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, place: None }
    }
}

/// What is left for the driver to do after a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Nothing.
    Done,
    /// Nothing: the command changed nothing, and its error is among the reports.
    Failed,
    /// Let this many ticks of the selected world pass before the next line.
    Tick(u64),
    /// End the run.
    Quit,
}
