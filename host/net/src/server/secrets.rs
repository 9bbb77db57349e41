//! What the `[visibility]` of a mode's packs keeps from clients.

use playset::abilities::{Definitions, EffectDefinition, Limit};
use playset::replica::Visibility;
use playset::sdk::Cue;
use playset::{Name, World};
use rustc_hash::FxHashMap;

use super::holdings::Holdings;

#[derive(Default, PartialEq)]
pub(super) struct Secrets(FxHashMap<Name, Visibility>);

impl Secrets {
    /// Where packs differ, the fewest get to know.
    pub fn new(world: &mut World) -> Self {
        let mut secrets = FxHashMap::<Name, Visibility>::default();
        for pack in world.replica().packs() {
            for &(name, visibility) in pack.visibility.iter().filter(|it| it.1 != Visibility::All) {
                let known = secrets.entry(name).or_default();
                *known = visibility.max(*known);
            }
        }
        Self(secrets)
    }

    pub fn has_some_for_owners(&self) -> bool {
        self.0.values().any(|&visibility| visibility == Visibility::Owner)
    }

    /// An entry covers the names under it too.
    pub fn of(&self, name: Name) -> Visibility {
        if self.0.is_empty() {
            return Visibility::All;
        }
        let entries = name.ancestors().filter_map(|name| self.0.get(&name));
        entries.copied().max().unwrap_or_default()
    }

    fn of_any(&self, names: &[Name]) -> Visibility {
        names.iter().map(|&name| self.of(name)).max().unwrap_or_default()
    }

    /// That it is there would give away a tag that it grants. If all that it does is secret, so is the effect.
    fn of_effect(&self, name: Name, effect: &EffectDefinition) -> Visibility {
        let does = effect.modifiers.iter().map(|it| it.attribute).chain(effect.grants_tags.iter().copied());
        let least = does.map(|name| self.of(name)).min().unwrap_or_default();
        least.max(self.of(name)).max(self.of_any(&effect.grants_tags))
    }

    /// Who may have a cue, and who may have its magnitude, which for an effect is that of its first modifier.
    pub fn of_cue(&self, cue: &Cue, definitions: &Definitions) -> (Visibility, Visibility) {
        let cause = cue.cause();
        let effect = cause.effect.and_then(|name| Some((name, definitions.effect(name)?)));
        let ability = cause.ability.filter(|&name| {
            definitions.ability(name).is_some_and(|ability| ability.cues.contains(&cue.name))
        });
        let whole = [
            Some(self.of(cue.name)),
            effect.map(|(name, effect)| self.of_effect(name, effect)),
            ability.map(|name| self.of(name)),
        ];
        let first = effect.and_then(|(_, effect)| effect.modifiers.first());
        let magnitude = first.map_or(Visibility::All, |modifier| self.of(modifier.attribute));
        (whole.into_iter().flatten().max().unwrap_or_default(), magnitude)
    }

    /// Takes out all that is for fewer clients than `most` says.
    pub fn withhold(&self, holdings: &mut Holdings, most: Visibility, definitions: &Definitions) {
        if self.0.is_empty() {
            return;
        }
        let (shows, image) = (|name: Name| self.of(name) <= most, &mut holdings.image);
        holdings.components.retain(|it| shows(it.0));
        holdings.values.retain(|it| shows(it.0));
        image.tags.retain(|&tag| shows(tag));
        image.attributes.retain(|attribute| shows(attribute.name));
        for limit in image.attributes.iter_mut().flat_map(|it| [&mut it.min, &mut it.max]) {
            limit.take_if(|limit| matches!(*limit, Limit::Attribute(name) if !shows(name)));
        }
        image.abilities.retain_mut(|ability| {
            if definitions.ability(ability.name).is_some_and(|it| self.of_any(&it.grants_tags) > most) {
                (ability.run, ability.recharge) = Default::default();
            }
            shows(ability.name)
        });
        image.effects.retain_mut(|effect| {
            let Some(definition) = definitions.effect(effect.name) else { return false };
            for (amount, modifier) in effect.amounts.iter_mut().zip(&definition.modifiers) {
                if !shows(modifier.attribute) {
                    *amount = 0.0;
                }
            }
            self.of_effect(effect.name, definition) <= most
        });
    }
}
