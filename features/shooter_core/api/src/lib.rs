//! What other packs use of `shooter_core`: the weapons service, and how a seed gives a shot.
#![forbid(unsafe_code)]

mod cone;
mod weapon;

pub use cone::shot_direction;
use playset_sdk::{Actor, Context, Result, service};
use serde::{Deserialize, Serialize};
pub use weapon::{Kind, Weapon};

/// Arms pawns. A pack lists it as `[uses] weapons = "1"`.
///
/// ```
/// use playset_sdk::prelude::*;
/// use shooter_api::{Weapon, Weapons};
///
/// fn arm(weapons: Service<dyn Weapons>, cx: &mut Context, pawn: Actor) -> Result<()> {
///     weapons.give(cx, pawn, &Weapon { name: "carbine".into(), damage: 15.0, ..Weapon::default() })
/// }
/// ```
#[service(name = "weapons", version = "1.0.0")]
pub trait Weapons {
    /// Gives a pawn a weapon, which goes when the caller does, with its projectiles in the air. A pawn
    /// that has one of this name keeps that, until its last giver leaves. If the caller is reloaded and gives
    /// it again, it takes the new description, and its rounds and projectiles stay.
    ///
    /// Call it on every side: a client needs the weapon's description, and gets its rounds from the server.
    fn give(&mut self, cx: &mut Context, pawn: Actor, weapon: &Weapon) -> Result<()>;

    /// The weapon in a pawn's hands, if it has any.
    fn status(&mut self, cx: &mut Context, pawn: Actor) -> Result<Option<Status>>;
}

/// What a weapon is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// Nothing.
    Idle,
    /// Fire is wanted and allowed.
    Firing,
    /// A reload runs.
    Reloading,
    /// It is being drawn.
    Equipping,
}

/// The weapon in a pawn's hands.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Which of the pawn's weapons it is, from 0.
    pub slot: u32,
    /// How many weapons the pawn has.
    pub slots: u32,
    /// What it is doing.
    pub state: State,
    /// The rounds in its clip.
    pub clip: u32,
    /// The rounds that its clip can hold.
    pub clip_size: u32,
    /// The rounds outside its clip, or `None` if there is no end to them.
    pub reserve: Option<u32>,
    /// How far it reaches.
    pub range: f32,
    /// Whether it goes on firing while fire is held.
    pub automatic: bool,
}

impl Status {
    /// Whether nothing is left to fire.
    pub fn is_spent(&self) -> bool {
        self.clip == 0 && self.reserve == Some(0)
    }
}
