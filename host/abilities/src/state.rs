//! What each actor has. An actor keeps little of anything, so these are plain lists.

mod attributes;
mod tags;

use playset_core::arena::Key;
use playset_core::{Actor, Cause, Name};
use smallvec::SmallVec;

use self::attributes::Attribute;
pub(crate) use self::attributes::{LastingModifier, finite};
use self::tags::Tag;
use crate::definitions::Ability;
use crate::given::Given;
use crate::outbox::{Outbox, Work};
use crate::{
    Activation, EffectHandle, Error, Failure, Notice, Outcome, Owner, Recharge, Result, Task, TaskId,
};

/// Keeps a handle that was made up from asking for gigabytes.
const MAX_ACTORS: usize = 1 << 24;

/// Stands in for the state of every actor that has none yet.
static NOTHING: State = State::new(Actor::from_parts(u32::MAX, 0));

#[derive(Default)]
pub(crate) struct Actors {
    slots: Vec<Slot>,
    /// Those that may have changed, from the first time that anybody asks.
    changed: Option<Vec<Actor>>,
}

#[derive(Default)]
struct Slot {
    generation: u32,
    alive: bool,
    /// Whether its next change has to be noted.
    is_watched: bool,
    state: Option<Box<State>>,
}

impl Actors {
    pub fn add(&mut self, actor: Actor) -> Result<()> {
        if actor.index() >= MAX_ACTORS {
            return Err(Error::BadIndex(actor));
        }
        if actor.index() >= self.slots.len() {
            self.slots.resize_with(actor.index() + 1, Slot::default);
        }
        let slot = &mut self.slots[actor.index()];
        if slot.alive && slot.generation != actor.generation() {
            return Err(Error::BadIndex(actor));
        }
        (slot.alive, slot.generation) = (true, actor.generation());
        if let Some(changed) = &mut self.changed {
            changed.push(actor);
        }
        Ok(())
    }

    /// The actor must be alive.
    pub fn remove(&mut self, actor: Actor) {
        if std::mem::take(&mut self.slots[actor.index()]).is_watched {
            self.changed.get_or_insert_default().push(actor);
        }
    }

    pub fn drain_changed(&mut self) -> std::vec::Drain<'_, Actor> {
        let changed = self.changed.get_or_insert_with(|| {
            let living = (0..).zip(&self.slots).filter(|(_, slot)| slot.alive);
            living.map(|(index, slot)| Actor::from_parts(index, slot.generation)).collect()
        });
        for actor in changed.iter() {
            let slot = &mut self.slots[actor.index()];
            slot.is_watched = slot.alive;
        }
        changed.drain(..)
    }

    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn get(&self, actor: Actor) -> Result<&State> {
        match self.slots.get(actor.index()) {
            Some(slot) if slot.alive && slot.generation == actor.generation() => {
                Ok(slot.state.as_deref().unwrap_or(&NOTHING))
            }
            _ => Err(Error::NoSuchActor(actor)),
        }
    }

    /// An actor that is gone has nothing.
    pub fn view(&self, actor: Actor) -> &State {
        self.get(actor).unwrap_or(&NOTHING)
    }

    #[inline]
    pub fn get_mut(&mut self, actor: Actor) -> Result<&mut State> {
        match self.slots.get_mut(actor.index()) {
            Some(slot) if slot.alive && slot.generation == actor.generation() => {
                if slot.is_watched {
                    slot.is_watched = false;
                    self.changed.get_or_insert_default().push(actor);
                }
                Ok(slot.state.get_or_insert_with(|| Box::new(State::new(actor))))
            }
            _ => Err(Error::NoSuchActor(actor)),
        }
    }

    /// For the actor of an effect or a running ability, and for one that was just looked up.
    #[inline]
    pub fn living(&mut self, actor: Actor) -> &mut State {
        self.get_mut(actor).expect("what an actor has goes before it does")
    }

    /// Those that have had any state, by index.
    pub fn with_state(&self) -> Vec<Actor> {
        self.slots.iter().filter_map(|slot| Some(slot.state.as_deref()?.actor)).collect()
    }
}

/// What a change of an attribute uses comes first, to lie in as few cache lines as it can.
#[repr(C)]
pub(crate) struct State {
    pub actor: Actor,
    pub may_act: bool,
    /// Whether it is on the system's list of actors that hold an input for a `held` ability.
    pub retrying: bool,
    /// Whether it is on the list of actors that the end of a change looks at.
    pub unsettled: bool,
    /// Whether a live magnitude may follow one of its attributes.
    pub is_followed: bool,
    /// Whether a limit of an attribute may follow another.
    pub has_moving_limits: bool,
    /// How many of its effects have ongoing requirements.
    pub conditional_effects: u32,
    /// Each comes after those that its limits name.
    pub attributes: Vec<Attribute>,
    /// Those of the effects that are not suspended, by rank and then by age.
    pub modifiers: Vec<LastingModifier>,
    /// Oldest first.
    pub waits: Vec<Wait>,
    /// Sorted by name.
    pub tags: Vec<Tag>,
    pub loose_tags: Vec<(Name, Owner)>,
    /// Oldest first.
    pub effects: Vec<EffectHandle>,
    /// Sorted by name.
    pub abilities: Vec<Granted>,
    /// Oldest first.
    pub running: Vec<Activation>,
    pub held: Vec<Held>,
    pub blocked_inputs: Vec<(Name, Owner)>,
    pub inhibitors: Vec<Owner>,
    /// After a change, in the order of a fresh start.
    pub given: Vec<Given>,
}

pub(crate) struct Granted {
    pub name: Name,
    /// `None` while the definition is gone. The grants stay, so that each still has its inverse.
    pub ability: Option<Ability>,
    pub grants: SmallVec<[(Owner, Option<Name>); 1]>,
    pub running: Option<Activation>,
    pub recharge: Recharge,
    /// The inputs that it has been moved to. The newest replaces those of its grants.
    pub moves: Vec<(Owner, Option<Name>)>,
    /// The last tick on which its input tried it.
    pub tried: Option<u64>,
    /// Why it last failed, if it has not started since.
    pub failure: Option<Failure>,
    /// Whether it starts again after a load, so that its next commit was made before the save.
    pub is_paid: bool,
}

impl Granted {
    /// With no grant yet.
    pub fn new(name: Name, ability: &Ability) -> Self {
        Self {
            name,
            ability: Some(ability.clone()),
            grants: SmallVec::new(),
            running: None,
            recharge: Recharge::default(),
            moves: Vec::new(),
            tried: None,
            failure: None,
            is_paid: false,
        }
    }

    #[inline]
    pub fn inputs(&self) -> impl Iterator<Item = Name> {
        self.moves
            .last()
            .map_or(&self.grants[..], std::slice::from_ref)
            .iter()
            .filter_map(|&(_, input)| input)
    }

    pub fn is_bound_to(&self, action: Name) -> bool {
        self.ability.is_some() && self.inputs().any(|input| input == action)
    }
}

pub(crate) struct Held {
    pub action: Name,
    /// The press went to something that waited for it, so holding on starts no ability either.
    pub consumed: bool,
}

pub(crate) struct Wait {
    pub id: TaskId,
    pub activation: Activation,
    pub ability: Name,
    pub task: Task,
    pub since: u64,
    pub timer: Option<Key>,
}

impl State {
    const fn new(actor: Actor) -> Self {
        Self {
            actor,
            may_act: true,
            retrying: false,
            unsettled: false,
            is_followed: false,
            has_moving_limits: false,
            conditional_effects: 0,
            attributes: Vec::new(),
            modifiers: Vec::new(),
            tags: Vec::new(),
            loose_tags: Vec::new(),
            effects: Vec::new(),
            abilities: Vec::new(),
            running: Vec::new(),
            waits: Vec::new(),
            held: Vec::new(),
            blocked_inputs: Vec::new(),
            inhibitors: Vec::new(),
            given: Vec::new(),
        }
    }

    pub fn mark_unsettled(&mut self, out: &mut Outbox) {
        if !std::mem::replace(&mut self.unsettled, true) {
            out.unsettled.push(self.actor);
        }
    }

    pub fn granted(&self, ability: Name) -> Option<&Granted> {
        self.abilities.iter().find(|granted| granted.name == ability && granted.ability.is_some())
    }

    pub fn granted_mut(&mut self, ability: Name) -> Option<&mut Granted> {
        self.abilities.iter_mut().find(|granted| granted.name == ability)
    }

    pub fn is_held(&self, action: Name) -> bool {
        self.held.iter().any(|held| held.action == action)
    }

    /// Finishes each wait for which there is an outcome, and says whether there was one.
    pub fn wake(
        &mut self,
        out: &mut Outbox,
        outcome: impl FnMut(&Wait, &[Granted]) -> Option<Outcome>,
    ) -> bool {
        self.wake_because(out, None, outcome)
    }

    pub fn wake_because(
        &mut self,
        out: &mut Outbox,
        cause: Option<&Cause>,
        mut outcome: impl FnMut(&Wait, &[Granted]) -> Option<Outcome>,
    ) -> bool {
        let (actor, before) = (self.actor, self.waits.len());
        self.waits.retain(|wait| {
            let Some(outcome) = outcome(wait, &self.abilities) else { return true };
            match out.guard(actor, wait.ability) {
                Ok(()) => out.push_because(
                    Notice::Task { actor, activation: wait.activation, task: wait.id, outcome },
                    cause,
                ),
                Err(_) => out.later(Work::Cancel(wait.activation)),
            }
            false
        });
        self.waits.len() < before
    }
}

/// Takes the newest of these out of a list of counted grants, and says whether there was one.
pub(crate) fn take_newest<T: PartialEq>(list: &mut Vec<T>, item: &T) -> bool {
    list.iter().rposition(|other| other == item).map(|at| list.remove(at)).is_some()
}
