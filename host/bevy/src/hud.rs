//! The `hud` service, with its widgets as data for the game's own UI.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use playset::{HostBuilder, Widgets};

/// What packs show on the HUD. It counts as changed when a widget comes, changes or goes, and exists from
/// the first widget on.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// use playset_bevy::{ActorId, LocalPlayer, hud::HudWidgets};
///
/// fn draw(widgets: If<Res<HudWidgets>>, player: Single<&ActorId, With<LocalPlayer>>) {
///     for widget in widgets.seen_by(playset::Player::from_controller(player.get())) {
///         println!("{}: {:?}", widget.slot, widget.content);
///     }
/// }
/// ```
#[derive(Resource, Debug, Default)]
pub struct HudWidgets(Widgets);

impl Deref for HudWidgets {
    type Target = Widgets;

    fn deref(&self) -> &Widgets {
        &self.0
    }
}

/// Gives a host the `hud` service.
pub trait HostHud: crate::sealed::Sealed {
    /// Provides the `hud` service, which keeps its widgets in [`HudWidgets`].
    #[must_use]
    fn hud(self) -> Self;
}

impl HostHud for HostBuilder {
    fn hud(self) -> Self {
        Widgets::install_in(self, |ecs: &mut World| {
            &mut ecs.get_resource_or_init::<HudWidgets>().into_inner().0
        })
    }
}
