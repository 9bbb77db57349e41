//! The players, and which actors are theirs.

use playset_core::{Actor, Player};
use playset_input::PlayerInput;
use playset_sdk::{Account, PlayerKind};

/// What a server knows of a remote player.
#[derive(Clone, Default)]
pub(super) struct Seat {
    pub(super) account: Option<Account>,
    /// Whether the player has no client for now.
    pub(super) is_away: bool,
}

pub(super) struct PlayerState {
    pub(super) input: PlayerInput,
    /// The pawn that the mode gave it, whichever it possesses now. It may have been despawned.
    pub(super) own_pawn: Option<Actor>,
    pub(super) kind: PlayerKind,
    pub(super) name: Box<str>,
    pub(super) seat: Seat,
    /// Whether a follower has looked for its saved profile.
    pub(super) has_profile: bool,
    id: Player,
    pawn: Option<Actor>,
}

impl PlayerState {
    #[inline]
    pub(super) fn id(&self) -> Player {
        self.id
    }

    #[inline]
    pub(super) fn pawn(&self) -> Option<Actor> {
        self.pawn
    }
}

#[derive(Default)]
pub(super) struct Players {
    /// Oldest first.
    all: Vec<PlayerState>,
    /// By the index of an actor: the place of the player whose controller or pawn has that index.
    places: Vec<Option<u32>>,
}

impl Players {
    pub(super) fn add(&mut self, id: Player, name: &str, kind: PlayerKind, input: PlayerInput) {
        self.seat(id.controller(), Some(self.all.len()));
        let (seat, name) = (Seat::default(), name.into());
        self.all.push(PlayerState {
            seat,
            input,
            id,
            pawn: None,
            own_pawn: None,
            kind,
            name,
            has_profile: false,
        });
    }

    /// Takes a player off the list, if it is on it. It must possess no pawn.
    pub(super) fn remove(&mut self, player: Player) {
        let Some(place) = self.place(player) else { return };
        self.all.remove(place);
        self.seat(player.controller(), None);
        for place in place..self.all.len() {
            let PlayerState { id, pawn, .. } = self.all[place];
            for actor in pawn.into_iter().chain([id.controller()]) {
                self.seat(actor, Some(place));
            }
        }
    }

    /// The pawn must be nobody else's.
    pub(super) fn set_pawn(&mut self, player: Player, pawn: Option<Actor>) {
        let Some(place) = self.place(player) else { return };
        if let Some(old) = std::mem::replace(&mut self.all[place].pawn, pawn) {
            self.seat(old, None);
        }
        if let Some(pawn) = pawn {
            self.seat(pawn, Some(place));
        }
    }

    fn seat(&mut self, actor: Actor, place: Option<usize>) {
        if self.places.len() <= actor.index() {
            self.places.resize(actor.index() + 1, None);
        }
        self.places[actor.index()] = place.map(|place| place as u32);
    }

    #[inline]
    fn place(&self, player: Player) -> Option<usize> {
        self.place_of(player.controller()).filter(|&place| self.all[place].id == player)
    }

    #[inline]
    fn place_of(&self, actor: Actor) -> Option<usize> {
        let place = (*self.places.get(actor.index())?)? as usize;
        let player = &self.all[place];
        (player.id.controller() == actor || player.pawn == Some(actor)).then_some(place)
    }

    #[inline]
    pub(super) fn get(&self, player: Player) -> Option<&PlayerState> {
        self.place(player).map(|place| &self.all[place])
    }

    #[inline]
    pub(super) fn get_mut(&mut self, player: Player) -> Option<&mut PlayerState> {
        self.place(player).map(|place| &mut self.all[place])
    }

    /// The player whose pawn or controller this is.
    #[inline]
    pub(super) fn of(&self, actor: Actor) -> Option<&PlayerState> {
        self.place_of(actor).map(|place| &self.all[place])
    }

    #[inline]
    pub(super) fn of_mut(&mut self, actor: Actor) -> Option<&mut PlayerState> {
        self.place_of(actor).map(|place| &mut self.all[place])
    }

    /// Oldest first.
    pub(super) fn iter(&self) -> std::slice::Iter<'_, PlayerState> {
        self.all.iter()
    }

    /// Oldest first.
    #[inline]
    pub(super) fn iter_mut(&mut self) -> std::slice::IterMut<'_, PlayerState> {
        self.all.iter_mut()
    }
}
