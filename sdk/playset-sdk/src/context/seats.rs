//! Who a remote player is, and whether they are there.

use std::collections::BTreeMap;

use playset_abi::capability::Seats;
use playset_core::{Actor, Player};
use serde::{Deserialize, Serialize};

use crate::Context;
use crate::service::with_buffer;

/// Who a player is, as whoever issued their connect token says. A client cannot change it.
///
/// ```
/// let account = playset_sdk::Account::new("7656119").claim("role", "moderator");
/// assert_eq!(account.claims["role"], "moderator");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Account {
    /// The same for this player on every visit.
    pub id: String,
    /// Whatever else the issuer says. The claim `name` is the player's name.
    pub claims: BTreeMap<String, String>,
}

impl Account {
    /// With no claims.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), claims: BTreeMap::new() }
    }

    /// Sets a claim.
    #[must_use]
    pub fn claim(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.claims.insert(key.into(), value.into());
        self
    }
}

/// # Remote players
///
/// In a game on Playset 1.0 these give `None` and `false`.
impl Context {
    /// On a server: the account in a remote player's token. Clients are not told.
    pub fn account(&self, player: Player) -> Option<Account> {
        with_buffer(|json| {
            self.guest().account(player, json).ok()?.then(|| serde_json::from_slice(json).ok())?
        })
    }

    /// Whether a player's client is lost, while the server keeps their seat and their pawn.
    pub fn is_away(&self, player: Player) -> bool {
        self.guest().is_away(player).unwrap_or(false)
    }

    /// On a client, while handlers hear that an actor is added or removed: whether it only comes into view or
    /// leaves it. Then it was not spawned and has not died, so play no effect for it.
    pub fn is_crossing_view(&self, actor: Actor) -> bool {
        self.guest().is_crossing_view(actor).unwrap_or(false)
    }
}
