//! What an actor has been given, kept so that its set-up can be worked out again.

use std::sync::Arc;

use playset_core::{Actor, Name};
use smallvec::SmallVec;

use crate::{AbilitySetDefinition, EffectHandle, Owner};

/// When something was granted. Where grants compete, that decides before their age does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// By whoever spawned the actor, before anybody else heard of it.
    Spawn,
    /// As the actor or the owner arrived. These go by the ranks of their owners, whichever came first.
    Setup,
    /// At any other time.
    Play,
}

/// One grant of an ability set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetId {
    pub(crate) actor: Actor,
    pub(crate) age: u64,
}

pub(crate) struct Given {
    pub age: u64,
    pub owner: Owner,
    pub timing: Timing,
    pub what: Gift,
}

/// Tags and single effects are here only if they are part of the set-up.
pub(crate) enum Gift {
    Set(GivenSet),
    Tag(Name),
    Effect(EffectHandle),
}

pub(crate) struct GivenSet {
    pub definition: Arc<AbilitySetDefinition>,
    /// What has become of each of its effects.
    pub effects: SmallVec<[Applied; 1]>,
    /// Whether its owner is leaving, so that a successor may take its effects over.
    pub retired: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Applied {
    /// Tags or another grant keep it off, or it has been taken back.
    No,
    /// It acted, and did not last.
    Once,
    /// If the handle is stale, play has ended it.
    Lasting(EffectHandle),
}

impl Given {
    pub fn set(&self) -> Option<&GivenSet> {
        if let Gift::Set(set) = &self.what { Some(set) } else { None }
    }

    pub fn set_mut(&mut self) -> Option<&mut GivenSet> {
        if let Gift::Set(set) = &mut self.what { Some(set) } else { None }
    }
}
