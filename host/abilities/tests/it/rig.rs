//! A small game round a system: definitions from TOML, a hero, actors on a line, and a log.

use std::ops::{Deref, DerefMut};

use playset_abilities::*;
use playset_core::Value;

pub const HERO: Actor = Actor::from_parts(0, 0);
pub const GAME: Owner = Owner(0);

pub fn n(text: &str) -> Name {
    Name::new(text)
}

pub fn value(toml: &str) -> Value {
    toml::from_str(toml).unwrap()
}

pub fn set(toml: &str) -> AbilitySetDefinition {
    AbilitySetDefinition::parse(&value(toml)).unwrap()
}

pub fn section<T>(
    toml: &str,
    key: &str,
    parse: fn(&Value) -> Result<T, Vec<playset_core::Fault>>,
) -> Vec<(Name, T)> {
    let file = value(toml);
    let entries = file[key].as_object().into_iter().flatten();
    entries.map(|(name, entry)| (n(name), parse(entry).unwrap())).collect()
}

/// Abilities whose names start with `coded` have code.
pub fn definitions(toml: &str) -> Definitions {
    let effects = section(toml, "effects", EffectDefinition::parse);
    let abilities = section(toml, "abilities", AbilityDefinition::parse);
    let all = Definitions::new(effects, abilities, TickRate::new(60));
    let coded = all.ability_names().into_iter().filter(|name| name.as_str().starts_with("coded"));
    all.with_code(coded)
}

pub struct Rig {
    system: AbilitySystem,
    /// Where each actor stands, by index.
    pub places: Vec<f32>,
    pub log: Vec<(u64, Notice)>,
    /// What the code of abilities says when it is asked.
    pub allow: bool,
    /// Whether the targeter refuses.
    pub refuse: bool,
}

impl Rig {
    /// The hero gets this set, and every ability that it does not name.
    pub fn new(toml: &str, hero: &str) -> Self {
        let (definitions, mut hero) = (definitions(toml), set(hero));
        for name in definitions.ability_names() {
            if hero.abilities.iter().all(|grant| grant.ability != name) {
                hero.abilities.push(AbilityGrant::new(name, None));
            }
        }
        let system = AbilitySystem::new(&definitions);
        let mut rig = Self { system, places: Vec::new(), log: Vec::new(), allow: true, refuse: false };
        rig.spawn(0.0, "");
        let _ = rig.grant_set(HERO, &hero, GAME).unwrap();
        rig.drain();
        rig
    }

    pub fn spawn(&mut self, place: f32, grants: &str) -> Actor {
        let actor = Actor::from_parts(self.places.len() as u32, 0);
        self.places.push(place);
        self.add_actor(actor).unwrap();
        let _ = self.grant_set(actor, &set(grants), GAME).unwrap();
        self.drain();
        actor
    }

    pub fn drain(&mut self) {
        self.drain_with(|_, _| {});
    }

    /// Answers checks and targeters itself, and shows every notice to `code`.
    pub fn drain_with(&mut self, mut code: impl FnMut(&mut AbilitySystem, &Notice)) {
        while let Some(notice) = self.system.poll() {
            match &notice {
                Notice::Check(check) => drop(self.system.answer_check(*check, self.allow)),
                Notice::FindTargets { actor, activation, targeter, .. } => {
                    let found = (!self.refuse).then(|| self.look(*actor, targeter));
                    self.system.answer_targets(*activation, found).unwrap();
                }
                _ => {}
            }
            code(&mut self.system, &notice);
            self.log.push((self.system.now(), notice));
        }
    }

    fn look(&self, owner: Actor, targeter: &Targeter) -> TargetData {
        let from = self.places[owner.index()];
        let (centre, radius, point) = match *targeter {
            Targeter::Radius { radius } => (from, radius, None),
            Targeter::Ray { range } => (from + range / 2.0, range / 2.0, None),
            Targeter::Ground { range, radius } => (from + range, radius, Some([from + range, 0.0, 0.0])),
            _ => (from, f32::MAX, None),
        };
        let near = (0..).zip(&self.places).filter(|(_, place)| (*place - centre).abs() <= radius);
        TargetData { actors: near.map(|(index, _)| Actor::from_parts(index, 0)).collect(), point }
    }

    pub fn ticks(&mut self, count: u64) {
        self.drain();
        for _ in 0..count {
            self.tick();
            self.drain();
            self.retry_held();
            self.drain();
        }
    }

    /// `activated`, or the reason why not.
    pub fn activate(&mut self, ability: &str) -> &'static str {
        let before = self.tries(ability).len();
        self.try_activate(HERO, n(ability)).unwrap();
        self.tries(ability)[before]
    }

    pub fn start(&mut self, ability: &str) -> Activation {
        assert_eq!(self.activate(ability), "activated");
        self.activation(HERO, n(ability)).unwrap()
    }

    pub fn apply(&mut self, effect: &str) -> Option<EffectHandle> {
        self.apply_effect(HERO, n(effect), Application::default()).unwrap()
    }

    pub fn tag(&mut self, change: &str) {
        match change.split_at(1) {
            ("+", tag) => self.add_tag(HERO, n(tag), GAME).unwrap(),
            (_, tag) => assert!(self.remove_tag(HERO, n(tag), GAME)),
        }
    }

    pub fn press(&mut self, action: &str) {
        self.input_pressed(HERO, n(action)).unwrap();
        self.drain();
    }

    pub fn release(&mut self, action: &str) {
        self.input_released(HERO, n(action)).unwrap();
        self.drain();
    }

    pub fn get(&self, attribute: &str) -> f64 {
        self.of(HERO, attribute)
    }

    pub fn of(&self, actor: Actor, attribute: &str) -> f64 {
        self.attribute(actor, n(attribute)).unwrap().current
    }

    pub fn hero_tags(&self) -> Vec<Name> {
        self.tags(HERO).collect()
    }

    /// What `pick` makes of each notice so far, with its tick.
    pub fn seen<T>(&mut self, pick: impl Fn(u64, &Notice) -> Option<T>) -> Vec<T> {
        self.drain();
        self.log.iter().filter_map(|(tick, notice)| pick(*tick, notice)).collect()
    }

    /// Each event of an ability with its tick; for a failure, the reason.
    pub fn timeline(&mut self, name: &str) -> Vec<(u64, &'static str)> {
        self.seen(|tick, notice| match *notice {
            Notice::Ability { ability, what, .. } if ability == name => match what {
                AbilityEvent::Failed { reason, .. } => Some((tick, reason.as_str())),
                _ => Some((tick, what.as_str())),
            },
            _ => None,
        })
    }

    pub fn life(&mut self, ability: &str) -> Vec<&'static str> {
        self.timeline(ability).into_iter().map(|(_, what)| what).collect()
    }

    pub fn when(&mut self, ability: &str, step: &str) -> Vec<u64> {
        self.timeline(ability).into_iter().filter(|(_, what)| *what == step).map(|(tick, _)| tick).collect()
    }

    pub fn tries(&mut self, ability: &str) -> Vec<&'static str> {
        let tried = |what: &&str| *what == "activated" || Failure::ALL.iter().any(|it| it.as_str() == *what);
        self.life(ability).into_iter().filter(tried).collect()
    }

    pub fn aiming(&mut self) -> Vec<String> {
        self.seen(|_, notice| match notice {
            Notice::Target { ability, what, .. } => Some(format!("{ability} {}", what.as_str())),
            _ => None,
        })
    }

    pub fn outcomes(&mut self) -> Vec<(u64, TaskId, Outcome)> {
        self.seen(|tick, notice| match notice {
            Notice::Task { task, outcome, .. } => Some((tick, *task, outcome.clone())),
            _ => None,
        })
    }

    pub fn errors(&mut self) -> Vec<Error> {
        self.seen(|_, notice| match notice {
            Notice::Error { error, .. } => Some(error.clone()),
            _ => None,
        })
    }
}

impl Deref for Rig {
    type Target = AbilitySystem;

    fn deref(&self) -> &AbilitySystem {
        &self.system
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut AbilitySystem {
        &mut self.system
    }
}
