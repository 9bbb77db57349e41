//! All that one actor has, as plain data for another system to follow.

use playset_core::{Actor, Name};

use crate::{AttributeDefinition, Recharge};

/// One actor of a system with authority. Its ticks are that system's.
///
/// ```
/// use playset_abilities::*;
///
/// let (mut server, mut client) = (AbilitySystem::default(), AbilitySystem::default());
/// let (hero, mana) = (Actor::from_parts(0, 0), Name::new("Mana"));
/// server.add_actor(hero)?;
/// server.grant_attribute(hero, AttributeDefinition::new(mana, 70.0), Owner(0))?;
///
/// let mut image = Image::default();
/// server.capture(hero, &mut image);
/// client.add_actor(hero)?;
/// client.mirror(hero, &image, Moment { tick: server.now(), confirmed: None })?;
/// assert_eq!(client.attribute(hero, mana).unwrap().current, 70.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// Each with its base as the value, and the limits in force.
    pub attributes: Vec<AttributeDefinition>,
    /// The loose tags, once for each count.
    pub tags: Vec<Name>,
    /// The abilities that it has been granted.
    pub abilities: Vec<AbilityImage>,
    /// The lasting effects, in the order in which their modifiers count.
    pub effects: Vec<EffectImage>,
    /// The input actions that start no ability.
    pub blocked_inputs: Vec<Name>,
    /// Whether its user may start no ability.
    pub inhibited: bool,
}

/// An ability of an [`Image`].
#[derive(Clone, Debug, PartialEq)]
pub struct AbilityImage {
    /// The ability.
    pub name: Name,
    /// The input actions that start it.
    pub inputs: Vec<Name>,
    /// Its cooldown and its charges.
    pub recharge: Recharge,
    /// The run that is under way.
    pub run: Option<RunImage>,
}

/// A running ability of an [`Image`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct RunImage {
    /// Whether it has paid.
    pub committed: bool,
    /// Whether its targeting waits.
    pub aiming: bool,
}

/// A lasting effect of an [`Image`].
#[derive(Clone, Debug, PartialEq)]
pub struct EffectImage {
    /// Tells it from others of its name.
    pub id: u64,
    /// The effect.
    pub name: Name,
    /// Whether it is somebody's grant, which the effects of abilities do not stack with.
    pub owned: bool,
    /// How often it has been applied.
    pub applications: u32,
    /// The value of each modifier, for one stack.
    pub amounts: Vec<f64>,
    /// The tick on which it expires.
    pub ends: Option<u64>,
    /// How many ticks it lasts in all.
    pub length: Option<u64>,
    /// Who applied it last.
    pub instigator: Option<Actor>,
}

/// How an [`Image`] relates to the present of the system that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// The tick of the other system that the present stands for.
    pub tick: u64,
    /// For an actor that this system predicts, the newest prediction key that the image reflects. With
    /// `None` the actor only follows: it starts no ability here, and takes no effect.
    pub confirmed: Option<u64>,
}
