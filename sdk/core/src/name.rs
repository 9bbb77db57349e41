//! Interned, dotted names.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{OnceLock, PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An interned name: a class, tag, attribute, ability, effect, input action or context.
///
/// Making one hashes its text, so do it while staging and keep the result. Copying, comparing and
/// hashing it then costs what a pointer does. Names sort by their text and are never freed.
///
/// ```
/// use playset_core::Name;
///
/// let pawn = Name::new("Pawn");
/// assert!(Name::new("Pawn.Hero").is_a(pawn));
/// assert!(!Name::new("PawnShop").is_a(pawn));
/// ```
#[derive(Clone, Copy)]
#[cfg_attr(feature = "abi", derive(abi_stable::StableAbi))]
#[repr(transparent)]
pub struct Name(&'static Entry);

#[cfg_attr(feature = "abi", derive(abi_stable::StableAbi))]
#[repr(C)]
pub struct Entry {
    text: *const u8,
    len: usize,
    parent: Option<&'static Entry>,
}

// SAFETY: an entry and the text that it points to are leaked and never written again.
unsafe impl Sync for Entry {}

static ROOT: Entry = Entry { text: "".as_ptr(), len: 0, parent: None };
static TABLE: RwLock<FxHashMap<&'static str, Name>> = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));
static HOST: OnceLock<Interner> = OnceLock::new();

/// Which names deserializing takes.
#[derive(Clone, Copy)]
pub enum Names {
    /// Those that a file may have.
    Valid,
    /// Those of them that exist, so that the input cannot grow the table.
    Known,
    /// Whatever code may have made, up to 4 KiB.
    Any,
}

thread_local!(static READING: Cell<Names> = const { Cell::new(Names::Valid) });

/// Runs `read` with these names.
pub fn with_names<T>(names: Names, read: impl FnOnce() -> T) -> T {
    struct Restore(Names);
    impl Drop for Restore {
        fn drop(&mut self) {
            READING.set(self.0);
        }
    }
    let _restore = Restore(READING.replace(names));
    read()
}

/// Runs `read` with [`Names::Known`].
pub fn with_known_names<T>(read: impl FnOnce() -> T) -> T {
    with_names(Names::Known, read)
}

/// Looks a name up in another copy of this crate, and adds it if the flag is set.
pub type Interner = fn(&str, bool) -> Option<Name>;

/// Makes a pack's copy of this crate use the host's table, so that equal texts stay equal names.
pub fn share_names(host: Interner) {
    HOST.get_or_init(|| host);
}

/// Looks a name up in the table of this copy of the crate, and adds it if the flag is set.
#[inline]
pub fn own_name(text: &str, add: bool) -> Option<Name> {
    if text.is_empty() {
        return Some(Name(&ROOT));
    }
    let found = TABLE.read().unwrap_or_else(PoisonError::into_inner).get(text).copied();
    found.or_else(|| add.then(|| Name::add(text)))
}

thread_local!(static ADDED: Cell<usize> = const { Cell::new(0) });

/// Replaces the count of the names that this thread has added. A long one counts once more for every 64 bytes.
#[inline]
pub fn replace_names_added(count: usize) -> usize {
    ADDED.replace(count)
}

impl Name {
    /// The name with this text. The empty name is the parent of all others.
    pub fn new(text: &str) -> Self {
        HOST.get()
            .and_then(|host| host(text, true))
            .or_else(|| Self::find(text))
            .unwrap_or_else(|| Self::add(text))
    }

    #[cold]
    fn add(text: &str) -> Self {
        let text: &'static str = String::from(text).leak();
        let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
        let (mut name, before) = (Self(&ROOT), table.len());
        for end in text.match_indices('.').map(|(at, _)| at).chain([text.len()]).filter(|&end| end > 0) {
            let parent = Some(name.0);
            name = *table.entry(&text[..end]).or_insert_with(|| {
                Self(Box::leak(Box::new(Entry { text: text.as_ptr(), len: end, parent })))
            });
        }
        ADDED.set(ADDED.get().saturating_add(table.len() - before + text.len() / 64));
        name
    }

    /// The name with this text if it exists already. Use it on text from the network, which must not
    /// grow the table.
    pub fn find(text: &str) -> Option<Self> {
        match HOST.get() {
            Some(host) => host(text, false),
            None => own_name(text, false),
        }
    }

    /// The text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        // SAFETY: `text` and `len` describe a leaked `str`, or a prefix of one that ends before a dot.
        unsafe { std::str::from_utf8_unchecked(std::slice::from_raw_parts(self.0.text, self.0.len)) }
    }

    /// This name, then each of its parents: `A.B.C`, `A.B`, `A`, and the empty name.
    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |name| name.0.parent.map(Self))
    }

    /// Whether this is `other` or lies under it.
    #[inline]
    pub fn is_a(self, other: Self) -> bool {
        self.ancestors().any(|name| name == other)
    }

    /// Checks that a file or a person may use this text as a name.
    ///
    /// # Errors
    /// Says what a name looks like.
    pub fn parse(text: &str) -> Result<Self, String> {
        let word = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
        };
        if text.len() > 255 {
            Err(format!("a name has at most 255 bytes, and this one has {}", text.len()))
        } else if text.split('.').all(word) {
            Ok(Self::new(text))
        } else {
            Err(format!("`{text}` is not a name: use letters, digits, _ and -, with dots between the parts"))
        }
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl serde::de::Visitor<'_> for Text {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name in quotes")
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Name, E> {
                match READING.get() {
                    Names::Known if Name::find(text).is_none() => {
                        Err(E::custom("nothing here has that name"))
                    }
                    Names::Any if text.len() <= 4096 => Ok(Name::new(text)),
                    _ => Name::parse(text).map_err(E::custom),
                }
            }
        }
        deserializer.deserialize_str(Text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_texts_are_one_name_and_parents_follow_the_dots() {
        let name = Name::new("Test.Deep.Leaf");
        assert_eq!(name, Name::new("Test.Deep.Leaf"));
        assert_eq!(
            name.ancestors().map(Name::as_str).collect::<Vec<_>>(),
            ["Test.Deep.Leaf", "Test.Deep", "Test", ""]
        );
        assert!(name.is_a("Test".into()) && !Name::new("Test").is_a(name));
    }

    #[test]
    fn finding_adds_nothing_and_parsing_refuses_odd_text() {
        assert_eq!(Name::find("Never.Made"), None);
        for bad in ["", "A..B", "A B", ".A", "A\u{1b}"] {
            assert!(Name::parse(bad).is_err(), "{bad:?}");
        }
        assert_eq!(Name::parse("Élan.冲刺").unwrap(), "Élan.冲刺");
    }
}
