//! The ability system of one world. Each module below adds one side of it.

mod activation;
mod active;
mod attributes;
mod change;
mod cooldowns;
mod effects;
mod events;
mod followers;
mod fresh;
mod grants;
mod hooks;
mod input;
mod mirror;
mod query;
mod restoring;
mod saving;
mod sets;
mod suspension;
mod targeting;
mod tasks;
mod update;

use std::fmt;
use std::sync::Arc;

use playset_core::arena::{Arena, Key};
use playset_core::{Actor, Cause, CauseKind, Name, Random};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::activation::Attempt;
use self::activation::Instance;
use self::active::ActiveEffect;
pub use self::effects::Application;
use self::fresh::Fresh;
use self::mirror::Mirror;
pub use self::query::{AbilityInfo, AttributeValue, Cooldown, EffectInfo, Prompt};
pub use self::sets::GrantedSet;
use crate::outbox::{Outbox, Work};
use crate::state::Actors;
use crate::timers::{Due, Timers};
use crate::{AbilityEvent, Definitions, EffectHandle, Failure, Notice, Outcome, Recharge, Result};

/// The tags, attributes, effects and abilities of every actor in one world.
///
/// It never calls out. After each operation, take its [`Notice`]s with [`poll`](Self::poll) until there
/// are none; any operation may be called in between. A stale handle is an error in an operation, and has
/// nothing in a query.
///
/// ```
/// use playset_abilities::*;
/// use serde_json::json;
///
/// let (bolt, mana) = (Name::new("bolt"), Name::new("Mana"));
/// let definition = AbilityDefinition::parse(&json!({ "cost": { "Mana": 30 }, "cooldown": 0.5 })).unwrap();
/// let mut system = AbilitySystem::new(&Definitions::new([], [(bolt, definition)], TickRate::new(60)));
///
/// let hero = Actor::from_parts(0, 0);
/// system.add_actor(hero)?;
/// system.grant_attribute(hero, AttributeDefinition::new(mana, 100.0), Owner(0))?;
/// system.grant_ability(hero, bolt, None, Owner(0))?;
///
/// system.try_activate(hero, bolt)?;
/// assert_eq!(system.attribute(hero, mana).unwrap().current, 70.0);
/// system.tick();
/// assert_eq!(system.try_activate(hero, bolt)?, Attempt::Failed(Failure::Cooldown));
/// while let Some(notice) = system.poll() {
///     println!("{notice:?}");
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct AbilitySystem {
    definitions: Definitions,
    now: u64,
    /// The last number that was given out as an age.
    ages: u64,
    actors: Actors,
    effects: Arena<ActiveEffect>,
    instances: Arena<Instance>,
    timers: Timers,
    out: Outbox,
    /// The actors that may be holding the input of a `held` ability, in the order in which they began.
    retrying: Vec<Actor>,
    /// Whether an actor may have a grant whose definition is gone.
    has_orphans: bool,
    /// The abilities whose definition or code has changed, until the change is over.
    restarts: Vec<(Actor, Name)>,
    /// The set-ups that were last worked out, newest first.
    fresh: Vec<Arc<Fresh>>,
    /// The actors that follow another system's.
    mirrors: FxHashMap<Actor, Mirror>,
    /// For an actor, the effects with a live magnitude that reads it. Some may be gone.
    followers: FxHashMap<Actor, SmallVec<[EffectHandle; 4]>>,
    /// For an actor, the cooldowns of groups and of abilities that it has lost, which a new grant takes up.
    parked: FxHashMap<Actor, SmallVec<[(Name, Recharge); 2]>>,
    /// The applications that wait for the hooks, and the newest of them.
    waiting: Arena<ActiveEffect>,
    last_waiting: Option<Key>,
    /// The cause that the game has given for what it does.
    supplied: Option<Cause>,
    seed: Random,
    /// Each ability rolls its `chance` from a stream of its own.
    rolls: FxHashMap<Name, Random>,
    ignore_cooldowns: bool,
    ignore_costs: bool,
    failure_tags: [Option<Name>; Failure::ALL.len()],
}

impl AbilitySystem {
    /// A system without actors, at tick 0.
    pub fn new(definitions: &Definitions) -> Self {
        Self { definitions: definitions.clone(), ..Self::default() }
    }

    /// What it runs on.
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// Lets an actor have tags, attributes, effects and abilities. Adding it again does nothing.
    ///
    /// # Errors
    /// If another actor has its index.
    pub fn add_actor(&mut self, actor: Actor) -> Result<()> {
        self.actors.add(actor)?;
        self.out.actors = self.actors.capacity();
        Ok(())
    }

    /// Cancels an actor's abilities, removes its effects and forgets it.
    ///
    /// # Errors
    /// If it is gone already.
    pub fn remove_actor(&mut self, actor: Actor) -> Result<()> {
        let state = self.actors.get(actor)?;
        if !state.running.is_empty() || !state.effects.is_empty() {
            // Nobody needs to hear how its attributes change, or its effects resume, on the way out.
            let state = self.actors.living(actor);
            state.attributes.clear();
            state.conditional_effects = 0;
            while let Some(&activation) = self.actors.view(actor).running.last() {
                self.finish(activation, AbilityEvent::Canceled);
            }
            self.remove_effects_where(actor, |_| true);
        }
        self.actors.remove(actor);
        self.mirrors.remove(&actor);
        self.release_followers(actor);
        self.parked.remove(&actor);
        Ok(())
    }

    /// Takes the actors that came, went or may have changed since the last call. The first call gives all.
    #[doc(hidden)]
    pub fn drain_changed(&mut self) -> std::vec::Drain<'_, Actor> {
        self.actors.drain_changed()
    }

    /// How many ticks have begun.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Begins the next tick and runs what is due: periods, expiries, ability durations, cooldowns and
    /// delays, each oldest first. It does not look at what is not due.
    pub fn tick(&mut self) {
        self.now += 1;
        self.out.rest();
        self.timers.advance(self.now);
        while let Some(due) = self.timers.pop() {
            match due {
                Due::Period(handle) => self.run_periods(handle),
                Due::Expiry(handle) => _ = self.end_effect(handle, CauseKind::Expiry),
                Due::Duration(activation) => self.finish(activation, AbilityEvent::Ended),
                Due::Delay(activation, task) => {
                    let state = self.actors.living(self.instances[activation.0].actor);
                    state.wake(&mut self.out, |wait, _| (wait.id == task).then_some(Outcome::Elapsed));
                }
            }
        }
        self.settle();
    }

    /// Takes the oldest notice.
    ///
    /// What the game does before the next poll counts as a reaction to it. That is how a loop that runs
    /// through the game's code is found and [cut off](crate::Error::Runaway).
    #[inline]
    pub fn poll(&mut self) -> Option<Notice> {
        self.supplied = None;
        if self.out.is_empty() {
            self.out.rest();
            return None;
        }
        self.next_notice()
    }

    fn next_notice(&mut self) -> Option<Notice> {
        loop {
            self.out.answered();
            self.settle();
            if !self.out.proposals.is_idle() {
                return None;
            }
            let Some(notice) = self.out.take_notice() else {
                self.out.rest();
                return None;
            };
            let current = match &notice {
                Notice::Check(check) => self.actors.view(check.actor).granted(check.ability).is_some(),
                Notice::Started { activation, .. } => self.is_running(*activation),
                Notice::FindTargets { activation, .. } => self.is_confirming(*activation),
                Notice::Task { activation, outcome, .. } => self.hand_over(*activation, outcome),
                _ => true,
            };
            if current {
                return Some(notice);
            }
        }
    }

    /// Starts the rolls for `chance` anew from this seed. At first it is 0.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = Random(seed);
        self.rolls.clear();
    }

    /// Makes abilities neither check nor start cooldowns, for testing.
    pub fn set_ignore_cooldowns(&mut self, ignore: bool) {
        self.ignore_cooldowns = ignore;
    }

    /// Makes abilities neither check nor pay costs, for testing.
    pub fn set_ignore_costs(&mut self, ignore: bool) {
        self.ignore_costs = ignore;
    }

    /// Sets the tag that is reported with each failure for this reason. At first there are none.
    pub fn set_failure_tag(&mut self, reason: Failure, tag: Option<Name>) {
        self.failure_tags[reason as usize] = tag;
    }

    /// Runs reactions until one has to wait for the game. Each public operation ends with this, and
    /// nothing else starts an ability unasked, so no operation is interrupted half-way.
    #[inline]
    fn settle(&mut self) {
        if self.out.has_work() {
            self.do_work();
        }
    }

    fn do_work(&mut self) {
        let depth = self.out.depth;
        loop {
            if !self.out.stale.is_empty() && self.out.open_changes == 0 {
                self.follow_up();
            }
            let Some(work) = self.out.take_work() else { break };
            match work {
                Work::Deliver(actor, event, cause) => self.deliver(actor, event, &cause),
                Work::Try(check, cause) => self.try_queued(check, &cause),
                Work::Aim(activation) => self.aim_at_event(activation),
                Work::End(activation) => self.finish(activation, AbilityEvent::Ended),
                Work::Cancel(activation) => self.finish(activation, AbilityEvent::Canceled),
            }
        }
        self.out.depth = depth;
    }

    fn next_age(&mut self) -> u64 {
        self.ages += 1;
        self.ages
    }
}

impl fmt::Debug for AbilitySystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AbilitySystem").field("now", &self.now).finish_non_exhaustive()
    }
}
