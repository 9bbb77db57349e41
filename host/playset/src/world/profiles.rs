//! Players' profiles in a world: who has yet to get one, and how a client's options reach its server.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use playset_core::{Name, Player, Value};
use playset_sdk::PlayerKind;

use super::driver::World;
use super::output::Outgoing;
use super::state::State;

/// About the most bytes of options in one message, so that it fits a packet.
const MESSAGE_BYTES: usize = 400;

/// Options travel as packs' messages do. A server only looks names up, so it must have asked for this one.
pub(super) fn options_message() -> Name {
    static NAME: LazyLock<Name> = LazyLock::new(|| Name::new("playset.player_options"));
    *NAME
}

impl World {
    /// Takes the local players that have come since the last call. It costs nothing for the others.
    pub(crate) fn take_players_without_profile(&mut self) -> Vec<Player> {
        let new = self.0.players.iter_mut().rev().take_while(|player| !player.has_profile);
        let local = new.filter_map(|player| {
            player.has_profile = true;
            (player.kind == PlayerKind::Local).then(|| player.id())
        });
        local.collect()
    }

    /// The player with this name.
    pub(crate) fn player_named(&self, name: &str) -> Option<Player> {
        let controller =
            if name == "player" { "controller".to_owned() } else { format!("{name}.controller") };
        let player = Player::from_controller(self.find_actor(&controller)?);
        (self.player_name(player) == Some(name)).then_some(player)
    }
}

impl State {
    /// On a client: queues every option of the local player for the server, if one may have changed.
    pub(super) fn send_options(&mut self) {
        if self.has_authority() {
            options_message();
            return;
        }
        let Some(player) = self.players.iter_mut().find(|player| player.kind == PlayerKind::Local) else {
            return;
        };
        let mut options = player.input.take_new_options().into_iter().peekable();
        while options.peek().is_some() {
            let (mut values, mut bytes) = (serde_json::Map::new(), 0);
            while let Some(option) = options.next_if(|_| bytes < MESSAGE_BYTES) {
                bytes += option.name.as_str().len() + option.value.to_string().len() + 4;
                values.insert(option.name.to_string(), option.value);
            }
            let payload = Value::Object(values).to_string().into_bytes();
            self.output.messages.push(Outgoing { name: options_message(), player: None, payload });
        }
    }

    /// On a server: takes those of a client's options that the mode defines, within their ranges.
    pub(super) fn receive_options(&mut self, sender: Player, payload: &[u8]) {
        let values: BTreeMap<String, Value> = serde_json::from_slice(payload).unwrap_or_default();
        if let Some(player) = self.players.get_mut(sender) {
            player
                .input
                .adopt_options(values.into_iter().filter_map(|(name, it)| Some((Name::find(&name)?, it))));
        }
    }
}
