//! The record of what patches have done.

use std::fmt;

use playset_core::{DefinitionKind, Name, Path, Step, Value, one_line};

use super::path::spell_value;
use crate::origin::Origin;
use crate::source::SourceId;

/// What a patch does at one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// Gives it a value.
    Set,
    /// Multiplies its number.
    Multiply,
    /// Adds items at the end of its list.
    Append,
    /// Takes it out.
    Remove,
    /// Puts another file in the place of an asset.
    ReplaceAsset,
}

impl Operation {
    /// Its key in a `[[patches]]` table.
    pub fn key(self) -> &'static str {
        ["set", "multiply", "append", "remove", "assets"][self as usize]
    }
}

/// One change that a patch has made to a pack. It displays as one line, with `file:line`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edit {
    /// The feature, experience or action set whose patch it is.
    pub by: Name,
    /// What it did.
    pub operation: Operation,
    /// The path as the patch gives it, or the path of the asset.
    pub path: String,
    /// The value that it replaced or removed.
    pub before: Option<Value>,
    /// The new value, the items that it appended, or the path of the new asset.
    pub after: Option<Value>,
    /// Where it is written.
    pub origin: Origin,
    #[doc(hidden)]
    pub source: SourceId,
    /// Where the path led. It is empty for an asset.
    pub(crate) steps: Path,
}

impl Edit {
    pub(super) fn new(source: SourceId, operation: Operation, path: String, origin: Origin) -> Self {
        Self {
            by: source.name(),
            operation,
            path,
            before: None,
            after: None,
            origin,
            source,
            steps: Path::new(),
        }
    }

    /// Whether it has removed what this path names, or something on the way there.
    pub(super) fn has_removed(&self, path: &str) -> bool {
        let rest = path.strip_prefix(&self.path).filter(|_| self.operation == Operation::Remove);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// Whether its path leads to this entry of this top-level table, or into it.
    pub(crate) fn is_within(&self, section: &str, key: &str) -> bool {
        matches!(&self.steps[..], [Step::Key(first), Step::Key(second), ..] if first == section && second == key)
    }

    pub(crate) fn removed_definition(&self) -> Option<(DefinitionKind, Name)> {
        let (Operation::Remove, [Step::Key(section), Step::Key(name)]) = (self.operation, &self.steps[..])
        else {
            return None;
        };
        Some((*DefinitionKind::ALL.iter().find(|kind| kind.section() == section)?, Name::new(name)))
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST: usize = 100;
        let short = |value: &Value| match spell_value(value) {
            text if text.len() > LONGEST => format!("{} …", &text[..text.floor_char_boundary(LONGEST)]),
            text => text,
        };
        let (path, before) = (&self.path, self.before.as_ref().map(short));
        let after = self.after.as_ref().map(short).unwrap_or_default();
        let what = match (self.operation, before) {
            (Operation::Set, None) => format!("adds {path} = {after}"),
            (Operation::Set, Some(before)) => format!("sets {path} from {before} to {after}"),
            (Operation::Multiply, before) => {
                format!("multiplies {path} from {} to {after}", before.unwrap_or_default())
            }
            (Operation::Append, _) => format!("appends {after} to {path}"),
            (Operation::Remove, _) => format!("removes {path}"),
            (Operation::ReplaceAsset, _) => format!("replaces the asset \"{path}\" with {after}"),
        };
        let line = format!("{} {what} ({})", self.source, self.origin);
        f.write_str(&one_line(&line))
    }
}
