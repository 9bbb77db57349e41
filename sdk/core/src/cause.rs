//! What lies behind a change, an event or a cue.

use crate::{Actor, Name};

/// Why an attribute changes, or why an event or a cue comes.
///
/// ```
/// use playset_core::{Cause, Name};
///
/// let shot = Cause::NONE.tagged("Damage.Bullet").tagged("Critical");
/// assert!(shot.has_tag("Damage") && !shot.has_tag("Damage.Fire") && !shot.has_tag("Crit"));
/// assert_eq!(Vec::from_iter(shot.tags()), ["Damage.Bullet", "Critical"]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// Who did it.
    pub instigator: Option<Actor>,
    /// The ability that it comes from.
    pub ability: Option<Name>,
    /// The effect that it comes from.
    pub effect: Option<Name>,
    /// In which way.
    pub kind: CauseKind,
    /// The amount that was asked for, before any hook or limit.
    pub amount: f64,
    /// The tags that code gave, the ability's and the effect's. Each list is one name, with spaces between
    /// its tags, so that a cause is plain data of a fixed size.
    #[doc(hidden)]
    pub tag_lists: [Option<Name>; 3],
}

/// The way in which something is caused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CauseKind {
    /// An instant effect, an ability's commit, or code.
    #[default]
    Instant,
    /// A period of an effect.
    Period,
    /// The cost of an ability.
    Cost,
    /// A limit has moved.
    Limit,
    /// An effect has run out.
    Expiry,
    /// A lasting effect or a grant has come, changed, or been switched on or off.
    Lasting,
    /// An effect was removed before its time.
    Removal,
}

impl CauseKind {
    #[doc(hidden)]
    pub const ALL: [Self; 7] =
        [Self::Instant, Self::Period, Self::Cost, Self::Limit, Self::Expiry, Self::Lasting, Self::Removal];
}

impl Cause {
    /// A cause that says nothing.
    pub const NONE: Self = Self {
        instigator: None,
        ability: None,
        effect: None,
        kind: CauseKind::Instant,
        amount: 0.0,
        tag_lists: [None; 3],
    };

    /// Says who did it.
    #[must_use]
    pub const fn by(self, instigator: Actor) -> Self {
        Self { instigator: Some(instigator), ..self }
    }

    /// Adds a tag. Any but the first hashes text, so keep the result if it is needed on every tick.
    #[must_use]
    pub fn tagged(mut self, tag: impl Into<Name>) -> Self {
        let tag = tag.into();
        self.tag_lists[0] = self.tag_lists[0].map_or(Some(tag), |earlier| Self::tag_list(&[earlier, tag]));
        self
    }

    /// The tags that code gave, then the `tags` of the ability and of the effect.
    #[inline]
    pub fn tags(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.tag_lists.into_iter().flatten().flat_map(|list| list.as_str().split_ascii_whitespace())
    }

    /// Whether it has this tag or one under it.
    pub fn has_tag(&self, tag: impl AsRef<str>) -> bool {
        self.tags()
            .filter_map(|own| own.strip_prefix(tag.as_ref()))
            .any(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    #[doc(hidden)]
    #[must_use]
    #[inline]
    pub const fn of_kind(self, kind: CauseKind) -> Self {
        Self { kind, ..self }
    }

    /// Takes from `outer` whatever this does not say.
    #[doc(hidden)]
    #[must_use]
    pub fn within(self, outer: &Self) -> Self {
        Self {
            instigator: self.instigator.or(outer.instigator),
            ability: self.ability.or(outer.ability),
            effect: self.effect.or(outer.effect),
            tag_lists: [0, 1, 2].map(|at| self.tag_lists[at].or(outer.tag_lists[at])),
            ..self
        }
    }

    #[doc(hidden)]
    pub fn tag_list(tags: &[Name]) -> Option<Name> {
        match *tags {
            [] => None,
            [tag] => Some(tag),
            _ => Some(Name::new(&Vec::from_iter(tags.iter().map(|tag| tag.as_str())).join(" "))),
        }
    }
}
