//! A 3D scene on avian3d, with characters that walk, fall and jump.
//!
//! Give the host [`PhysicsScene`], and the app avian's `PhysicsPlugins` and [`CharacterPlugin`]. Y is up, the
//! scene's +Y is Bevy's −Z, and a unit is a metre, as in [`TransformScene::y_up`](crate::TransformScene::y_up).

mod character;
pub(crate) mod place;
mod scene;
mod sweep;

pub use avian3d;
pub use character::{Character, CharacterInput, CharacterPlugin, CharacterState, Puppet};
pub use place::Eye;
pub use scene::PhysicsScene;
