//! Where a value came from.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use playset_core::{Fault, Name, Step, Value};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::document::{Document, Node, typing_slip};

/// How a value that stands for a setting begins.
pub(crate) const SETTING: &str = "$settings.";

/// For each setting that an experience or an action set gives, where it does.
pub(crate) type GivenSettings = Arc<BTreeMap<String, Origin>>;

/// A part of a TOML file. It is cheap to clone, and displays as `file:line`.
///
/// ```
/// use playset_catalog::Origin;
///
/// let file = Origin::parse("keys.toml", "[jump]\nkey = \"Spcae\"").unwrap();
/// assert_eq!(file.child("jump").child("key").to_string(), "keys.toml:2");
/// ```
#[derive(Clone)]
pub struct Origin {
    document: Arc<Document>,
    path: Arc<[Step]>,
    given: Option<GivenSettings>,
}

/// The deepest part of a path that exists, and the steps that are left.
struct Reached<'a> {
    /// The file that has written it, which after a patch may be another one.
    document: &'a Arc<Document>,
    node: &'a Node,
    value: &'a Value,
    rest: &'a [Step],
}

impl Origin {
    /// Parses TOML, and gives the file as a whole. Messages call the file `label`.
    ///
    /// # Errors
    /// It is not TOML, is nested too deeply, or holds a number that is not finite.
    #[doc(hidden)]
    pub fn parse(label: &str, text: &str) -> Result<Self, Diagnostics> {
        let mut faults = Vec::new();
        let file = Self::parse_leniently(label, text, &mut faults);
        file.filter(|_| faults.is_empty()).ok_or_else(|| faults.into_iter().collect())
    }

    /// Holds text to the limits of [`parse`](Self::parse), for a caller that has a parser of its own.
    ///
    /// # Errors
    /// It would cost a parser much memory or stack.
    #[doc(hidden)]
    pub fn check_cost(label: &str, text: &str) -> Result<(), Diagnostic> {
        Document::unparsed(label, text).too_costly().map_or(Ok(()), Err)
    }

    /// A file with nothing in it.
    pub(crate) fn nowhere() -> Self {
        Self::of(Document::default())
    }

    pub(crate) fn of(document: Document) -> Self {
        Self { document: Arc::new(document), path: Arc::new([]), given: None }
    }

    pub(crate) fn copy_document(&self) -> Document {
        Document::clone(&self.document)
    }

    /// The places of a value that is copied from here into another file.
    pub(crate) fn node_for(&self, value: &Value) -> Node {
        let reached = self.reach();
        reached.node.copy_for(value, reached.document)
    }

    /// The file and the offset where this part is written.
    pub(crate) fn spot(&self) -> (Arc<Document>, usize) {
        let reached = self.reach();
        (reached.document.clone(), reached.node.value)
    }

    /// Marks the file as this feature's manifest.
    pub(crate) fn belongs_to(&self, feature: Name) {
        self.document.feature.get_or_init(|| feature);
    }

    pub(crate) fn parse_leniently(label: &str, text: &str, faults: &mut Vec<Diagnostic>) -> Option<Self> {
        Document::parse(label, text, faults).map(Self::of)
    }

    pub(crate) fn with_settings(&self, given: &GivenSettings) -> Self {
        Self { given: Some(given.clone()), ..self.clone() }
    }

    /// A key or an item of this part. It need not exist.
    #[must_use]
    #[doc(hidden)]
    pub fn child(&self, step: impl Into<Step>) -> Self {
        self.descend(&[step.into()])
    }

    /// The part at the end of a path from here. It need not exist.
    #[must_use]
    pub(crate) fn descend(&self, steps: &[Step]) -> Self {
        Self { path: self.path.iter().chain(steps).cloned().collect(), ..self.clone() }
    }

    /// The value as it is written, if this part exists.
    #[doc(hidden)]
    pub fn value(&self) -> Option<&Value> {
        let reached = self.reach();
        reached.rest.is_empty().then_some(reached.value)
    }

    /// The file, relative to the game folder.
    pub fn file(&self) -> &str {
        &self.reach().document.label
    }

    /// The text of the whole file.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        let reached = self.reach();
        reached.document.line_of(reached.node.value)
    }

    /// An error at the fault's path from here, followed as deep as it exists. If the value there is
    /// `"$settings.x"`, the error also shows where that setting was given. So it does the patches that
    /// may have caused it.
    #[doc(hidden)]
    pub fn diagnose(&self, fault: &Fault) -> Diagnostic {
        let at = self.descend(&fault.path);
        let Reached { document, node, value, .. } = at.reach();
        let mut error = Diagnostic::from(fault.clone());
        let offset = if fault.message.starts_with("unknown key") { node.key } else { node.value };
        error.feature = document.feature.get().copied();
        error.places.push(document.place(offset, String::new()));
        if let Some(slip) =
            value.as_str().and_then(typing_slip).filter(|_| typing_slip(&fault.message).is_some())
        {
            error.help = Some(slip.to_owned());
        } else if let Some(help) = error.help.as_mut().filter(|help| differs_in_case(&fault.message, help)) {
            help.push_str(" Letter case matters.");
        }
        error.at_known(at.setting().as_ref(), "the setting is given here").at_patches_of(&at)
    }

    /// The first string or key at or below this part that equals `text`, or else this part.
    #[must_use]
    #[doc(hidden)]
    pub fn find_text(&self, text: &str) -> Self {
        let Reached { node, value, rest: [], .. } = self.reach() else { return self.clone() };
        let mut first = None;
        self.search(node, value, text, &mut Vec::new(), &mut first);
        first.map_or_else(|| self.clone(), |(_, path)| self.descend(&path))
    }

    fn search(
        &self,
        node: &Node,
        value: &Value,
        text: &str,
        path: &mut Vec<Step>,
        first: &mut Option<(usize, Vec<Step>)>,
    ) {
        let by_setting = |written: &str| {
            written.starts_with(SETTING)
                && self
                    .descend(path)
                    .setting()
                    .is_some_and(|setting| setting.value().is_some_and(|v| v == text))
        };
        let found = matches!(path.last(), Some(Step::Key(key)) if key == text)
            || value.as_str().is_some_and(|written| written == text || by_setting(written));
        if found && first.as_ref().is_none_or(|(offset, _)| node.key < *offset) {
            *first = Some((node.key, path.clone()));
        }
        let items =
            value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (Step::from(at), item));
        let entries = value.as_object().into_iter().flatten().map(|(key, item)| (key.as_str().into(), item));
        for (step, item) in items.chain(entries) {
            let Some(child) = node.child(&step) else { continue };
            path.push(step);
            self.search(child, item, text, path, first);
            path.pop();
        }
    }

    /// Where the setting that this part stands for has its value.
    fn setting(&self) -> Option<Self> {
        let Reached { value, rest, .. } = self.reach();
        let mut keys = value.as_str()?.strip_prefix(SETTING)?.split('.');
        let first = keys.next()?;
        let inner: Vec<Step> = keys.map(Step::from).collect();
        let default = Self { path: Arc::new(["settings".into(), first.into()]), ..self.clone() };
        let given = self.given.as_ref().and_then(|given| given.get(first));
        let mut origins = given.into_iter().chain([&default]).map(|origin| origin.descend(&inner));
        origins.find(|origin| origin.value().is_some()).map(|origin| origin.descend(rest))
    }

    fn reach(&self) -> Reached<'_> {
        let document = &self.document;
        let mut at = Reached { document, node: &document.spans, value: &document.value, rest: &self.path };
        while let Some((step, rest)) = at.rest.split_first() {
            let value = match step {
                Step::Index(index) => at.value.get(index),
                Step::Key(key) => at.value.get(key),
            };
            let Some((node, value)) = at.node.child(step).zip(value) else { break };
            at = Reached { document: node.from.as_ref().unwrap_or(document), node, value, rest };
        }
        at
    }
}

impl Diagnostic {
    /// Adds a place, with a label that may be empty.
    #[must_use]
    #[doc(hidden)]
    pub fn at(mut self, origin: &Origin, label: impl Into<String>) -> Self {
        let Reached { document, node, .. } = origin.reach();
        if self.places.is_empty() {
            self.feature = self.feature.or(document.feature.get().copied());
        }
        self.places.push(document.place(node.value, label.into()));
        self
    }

    /// Adds the newest patches of the setting, definition or action that this part is in, and those that
    /// have removed another one.
    pub(crate) fn at_patches_of(mut self, origin: &Origin) -> Self {
        const SHOWN: usize = 3;
        let root = &origin.document.spans;
        let section = origin.path.first().and_then(|step| root.child(step));
        let entry = section.zip(origin.path.get(1)).and_then(|(section, step)| section.child(step));
        let patches = entry.into_iter().chain([root]).flat_map(|node| node.patches.iter().rev());
        for (document, offset) in patches.take(SHOWN) {
            let place = document.place(*offset, "this patch may be the cause".to_owned());
            if !self.places.iter().any(|shown| (&shown.file, shown.line) == (&place.file, place.line)) {
                self.places.push(place);
            }
        }
        self
    }

    pub(crate) fn at_known(self, origin: Option<&Origin>, label: impl Into<String>) -> Self {
        match origin {
            Some(origin) => self.at(origin, label),
            None => self,
        }
    }
}

/// Whether the help suggests a word that the message quotes in another letter case.
fn differs_in_case(message: &str, help: &str) -> bool {
    let Some(near) = help.strip_prefix("did you mean `").and_then(|rest| rest.strip_suffix("`?")) else {
        return false;
    };
    message
        .split('`')
        .skip(1)
        .step_by(2)
        .any(|word| word != near && word.to_lowercase() == near.to_lowercase())
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", playset_core::one_line(self.file()), self.line())
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
