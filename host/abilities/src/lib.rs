//! Gameplay abilities: tags, attributes, effects and targeting.

mod definition;

pub use definition::{
    AbilityDefinition, AbilityGrant, AbilitySetDefinition, AttributeDefinition, Confirm, Duration,
    EffectDefinition, Limit, Magnitude, Modifier, Op, Start, Subject, TagRequirements, Targeter, Targeting,
    check,
};
