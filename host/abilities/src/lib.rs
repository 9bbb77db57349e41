//! Gameplay abilities: tags, attributes, effects and targeting.
