//! Components and replicated values. Each owner's value is kept, so that when one leaves another's shows.

use playset_abilities::Timing;
use playset_core::{Actor, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ledger::{Author, Token};
use super::units::Units;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// A component was added with it.
    Added,
    Written,
}

struct Layer<T> {
    token: Token,
    by: Author,
    origin: Origin,
    value: T,
}

/// The values of one key, oldest first.
#[derive(Default)]
struct Layers<T> {
    all: SmallVec<[Layer<T>; 1]>,
    /// The place of the one that counts.
    top: usize,
}

impl<T: Default> Layers<T> {
    #[inline]
    fn value(&self) -> Option<&T> {
        self.all.get(self.top).map(|layer| &layer.value)
    }

    /// The newest value that was written counts, or else the one that a fresh load would add first.
    fn choose(&mut self, units: &Units) {
        let of = |origin| self.all.iter().enumerate().filter(move |(_, layer)| layer.origin == origin);
        let written = Author::newest(of(Origin::Written).rev().map(|(at, layer)| (layer.by, at)), units);
        self.top = written
            .or_else(|| Author::first(of(Origin::Added).map(|(at, layer)| (layer.by, at)), units))
            .unwrap_or(0);
    }

    /// The value of this writer, as the newest. One who has not written yet gets a token from `enter`.
    #[inline]
    fn write(&mut self, by: Author, units: &Units, enter: impl FnOnce() -> Token) -> &mut T {
        let is_own = |it: &Layer<T>| {
            it.origin == Origin::Written && (it.by.owner, it.by.maker) == (by.owner, by.maker)
        };
        match self.all.iter().rposition(is_own) {
            Some(at) => self.all[at..].rotate_left(1),
            None => self.all.push(Layer { token: enter(), by, origin: Origin::Written, value: T::default() }),
        }
        let newest = self.all.len() - 1;
        (self.all[newest].by, self.top) = (by, newest);
        if newest > 0 && by.timing == Timing::Setup {
            self.choose(units);
        }
        &mut self.all[newest].value
    }

    fn remove(&mut self, token: Token, units: &Units) {
        self.all.retain(|layer| layer.token != token);
        self.choose(units);
    }

    /// The place, the author and the value of one.
    fn find(&self, token: Token) -> Option<(usize, Author, &T)> {
        let (place, layer) = self.all.iter().enumerate().find(|(_, layer)| layer.token == token)?;
        Some((place, layer.by, &layer.value))
    }

    fn tokens(&self) -> impl Iterator<Item = Token> {
        self.all.iter().map(|layer| layer.token)
    }
}

#[derive(Default)]
pub(super) struct Values {
    /// By the index of the actor, then by name. Each is JSON, and has at least one layer that was added.
    components: Vec<Vec<(Name, Layers<String>)>>,
    replicated: FxHashMap<(Name, Option<Actor>), Layers<Vec<u8>>>,
    /// The components that came, went or changed, from the first time that anybody asks.
    changed: Option<Vec<(Actor, Name)>>,
}

/// Each actor here must be alive.
impl Values {
    pub(super) fn components(&self, actor: Actor) -> impl Iterator<Item = (Name, &str)> {
        let all = self.components.get(actor.index()).into_iter().flatten();
        all.filter_map(|(name, layers)| Some((*name, layers.value()?.as_str())))
    }

    pub(super) fn component(&self, actor: Actor, name: Name) -> Option<&str> {
        let (_, layers) = self.components.get(actor.index())?.iter().find(|component| component.0 == name)?;
        layers.value().map(String::as_str)
    }

    pub(super) fn add_component(
        &mut self,
        (actor, name): (Actor, Name),
        json: &str,
        by: Author,
        token: Token,
        units: &Units,
    ) {
        self.edit(actor, name, |layers| {
            layers.all.push(Layer { token, by, origin: Origin::Added, value: json.to_owned() });
            layers.choose(units);
        });
    }

    /// The actor must have the component.
    pub(super) fn write_component(
        &mut self,
        (actor, name): (Actor, Name),
        json: &str,
        by: Author,
        units: &Units,
        enter: impl FnOnce() -> Token,
    ) {
        self.edit(actor, name, |layers| json.clone_into(layers.write(by, units, enter)));
    }

    /// Takes one value away. With the last that was added the component goes: this gives the tokens of the
    /// values that were written to it.
    pub(super) fn remove_from_component(
        &mut self,
        (actor, name): (Actor, Name),
        token: Token,
        units: &Units,
    ) -> Vec<Token> {
        let mut written = Vec::new();
        self.edit(actor, name, |layers| {
            layers.remove(token, units);
            if layers.all.iter().all(|layer| layer.origin == Origin::Written) {
                written.extend(layers.all.drain(..).map(|layer| layer.token));
            }
        });
        written
    }

    /// The one place where a component changes.
    fn edit(&mut self, actor: Actor, name: Name, change: impl FnOnce(&mut Layers<String>)) {
        if self.components.len() <= actor.index() {
            self.components.resize_with(actor.index() + 1, Vec::new);
        }
        let all = &mut self.components[actor.index()];
        let at = all.iter().position(|component| component.0 == name).unwrap_or_else(|| {
            let at = all.partition_point(|component| component.0 < name);
            all.reserve_exact(1);
            all.insert(at, (name, Layers::default()));
            at
        });
        let layers = &mut all[at].1;
        let watched = self.changed.as_mut().map(|changed| (changed, layers.value().cloned()));
        change(layers);
        if let Some((changed, before)) = watched
            && before.as_ref() != layers.value()
        {
            changed.push((actor, name));
        }
        if layers.all.is_empty() {
            all.remove(at);
        }
    }

    /// The first call gives all the components of the `living`.
    pub(super) fn drain_changed(
        &mut self,
        living: impl Iterator<Item = Actor>,
    ) -> std::vec::Drain<'_, (Actor, Name)> {
        let changed = self.changed.take().unwrap_or_else(|| {
            living.flat_map(|actor| self.components(actor).map(move |(name, _)| (actor, name))).collect()
        });
        let changed = self.changed.insert(changed);
        changed.sort_unstable();
        changed.dedup();
        changed.drain(..)
    }

    #[inline]
    pub(super) fn replicated(&self, key: Name, actor: Option<Actor>) -> Option<&[u8]> {
        self.replicated.get(&(key, actor))?.value().map(Vec::as_slice)
    }

    /// In no order.
    pub(super) fn all_replicated(&self) -> impl Iterator<Item = (Name, Option<Actor>, &[u8])> {
        self.replicated.iter().filter_map(|(&(key, actor), layers)| Some((key, actor, &layers.value()?[..])))
    }

    #[inline]
    pub(super) fn replicate(
        &mut self,
        key: (Name, Option<Actor>),
        bytes: &[u8],
        by: Author,
        units: &Units,
        enter: impl FnOnce() -> Token,
    ) {
        bytes.clone_into(self.replicated.entry(key).or_default().write(by, units, enter));
    }

    /// The entries of the ledger that a replicated key has.
    pub(super) fn writers(&self, key: Name, actor: Option<Actor>) -> impl Iterator<Item = Token> {
        self.replicated.get(&(key, actor)).into_iter().flat_map(Layers::tokens)
    }

    pub(super) fn remove_replicated(&mut self, key: (Name, Option<Actor>), token: Token, units: &Units) {
        let Some(layers) = self.replicated.get_mut(&key) else { return };
        layers.remove(token, units);
        if layers.all.is_empty() {
            self.replicated.remove(&key);
        }
    }

    pub(super) fn component_layer(
        &self,
        (actor, name): (Actor, Name),
        token: Token,
    ) -> Option<(usize, Author, &String)> {
        self.components.get(actor.index())?.iter().find(|component| component.0 == name)?.1.find(token)
    }

    pub(super) fn replicated_layer(
        &self,
        key: (Name, Option<Actor>),
        token: Token,
    ) -> Option<(usize, Author, &Vec<u8>)> {
        self.replicated.get(&key)?.find(token)
    }

    /// Chooses every value again, after the order of the owners has changed.
    pub(super) fn rank_again(&mut self, living: impl Iterator<Item = Actor>, units: &Units) {
        for actor in living {
            for name in Vec::from_iter(self.components(actor).map(|(name, _)| name)) {
                self.edit(actor, name, |layers| layers.choose(units));
            }
        }
        for layers in self.replicated.values_mut() {
            layers.choose(units);
        }
    }

    /// The bytes that each entry of the ledger holds here, in no order.
    pub(super) fn sizes(&self) -> impl Iterator<Item = (Token, usize)> {
        let components = self.components.iter().flatten().flat_map(|(_, layers)| &layers.all);
        let replicated = self.replicated.values().flat_map(|layers| &layers.all);
        let components = components.map(|layer| (layer.token, layer.value.capacity()));
        components.chain(replicated.map(|layer| (layer.token, layer.value.capacity())))
    }

    /// Every value that is held: its kind, its name, the index of its actor, and its entry in the ledger.
    pub(super) fn held(&self) -> impl Iterator<Item = (&'static str, Name, Option<usize>, Token)> {
        let components = self.components.iter().enumerate().flat_map(|(index, all)| {
            all.iter().flat_map(move |(name, layers)| {
                layers.tokens().map(move |it| ("component", *name, Some(index), it))
            })
        });
        let replicated = self.replicated.iter().flat_map(|(&(key, actor), layers)| {
            layers.tokens().map(move |token| ("replicated", key, actor.map(Actor::index), token))
        });
        components.chain(replicated)
    }
}
