//! Loads players' profiles, and saves their changes.

use std::collections::BTreeSet;

use playset_catalog::{Diagnostic, Diagnostics, Origin, lock_folder, read_text, write_atomically};
use playset_core::{Fault, Player, one_line};
use playset_input::{Bindings, BindingsFile, PlayerInput, ProfileEdit};
use playset_sdk::PlayerKind;

use crate::replica::Revision;
use crate::{Host, World};

const FILE: &str = "bindings.toml";
const MOST_WARNINGS: usize = 20;

pub(crate) struct Profiles {
    host: Host,
    /// The file as it was last read or written. A game's own store is asked each time.
    file: BindingsFile,
    /// By the place of its world, the mode that its players' profiles were last checked against.
    checked: Vec<Revision>,
    /// The warnings that have been given.
    said: BTreeSet<String>,
}

impl Profiles {
    pub fn new(host: &Host) -> Self {
        Self { host: host.clone(), file: BindingsFile::default(), checked: Vec::new(), said: BTreeSet::new() }
    }

    /// Reads the file, and gives every local player their profile.
    pub fn start(&mut self, worlds: &mut [World]) -> Diagnostics {
        let mut warnings = Diagnostics::new();
        if self.host.0.profiles.is_none() {
            match self.read("", &mut warnings) {
                Ok(file) => self.file = file,
                Err(faults) => warnings.extend(faults),
            }
        }
        for world in worlds.iter_mut() {
            world.take_players_without_profile();
            for player in local_players(world) {
                self.load(world, player, &mut warnings);
            }
        }
        warnings.extend(self.give(worlds));
        warnings
    }

    /// Gives new local players their profiles, and checks all after a change of mode.
    pub fn give(&mut self, worlds: &mut [World]) -> Diagnostics {
        let mut warnings = Diagnostics::new();
        self.checked.resize_with(worlds.len(), Revision::default);
        for (place, world) in worlds.iter_mut().enumerate() {
            let mut unchecked = world.take_players_without_profile();
            for &player in &unchecked {
                self.load(world, player, &mut warnings);
            }
            if std::mem::replace(&mut self.checked[place], world.revision()) != self.checked[place] {
                unchecked = local_players(world);
            }
            for player in unchecked {
                let Some(input) = world.input(player).filter(|it| !it.bindings().is_empty()) else {
                    continue;
                };
                for mut fault in input.profile_warnings() {
                    let name = one_line(world.player_name(player).unwrap_or_default());
                    fault.message = format!("for `{name}`, {}", fault.message);
                    if self.said.insert(fault.message.clone()) {
                        warnings.push(fault.into());
                    }
                }
            }
        }
        warnings
    }

    fn load(&self, world: &mut World, player: Player, warnings: &mut Diagnostics) {
        let name = world.player_name(player).unwrap_or_default();
        let saved = match self.host.0.profiles.as_ref().map(|_| self.read(name, warnings)) {
            None => self.file.players.get(name).cloned(),
            Some(Ok(mut file)) => file.players.remove(name),
            Some(Err(faults)) => return warnings.extend(faults),
        };
        saved.into_iter().for_each(|saved| world.set_bindings(player, saved));
    }

    pub fn edit(
        &mut self,
        worlds: &mut [World],
        place: usize,
        player: Player,
        edit: &ProfileEdit,
    ) -> Result<(), Diagnostics> {
        self.change(worlds, place, player, |input, profile| input.edited(profile, edit))
    }

    /// Changes the profile of a player of the world at `place`, and of its namesakes in the others. It saves first,
    /// so that a failure changes nothing. The profile is read again, since other programs may share it.
    pub fn change(
        &mut self,
        worlds: &mut [World],
        place: usize,
        player: Player,
        change: impl FnOnce(&PlayerInput, &Bindings) -> Result<Bindings, Fault>,
    ) -> Result<(), Diagnostics> {
        let world = &worlds[place];
        let (name, input) =
            world.player_name(player).map(str::to_owned).zip(world.input(player)).ok_or_else(|| {
                Diagnostic::error("this player has left").help("choose one of the world's players")
            })?;
        let (store, folder) = (self.host.0.profiles.as_ref(), self.host.folders().user());
        let _lock = folder.filter(|_| store.is_none()).map(lock_folder).transpose()?;
        let mut file = self.read(&name, &mut Diagnostics::new())?;
        // With nowhere to save, the game may have given the player a profile itself.
        let unsaved = || {
            if store.is_none() && folder.is_none() { input.bindings().clone() } else { Bindings::default() }
        };
        let saved = file.players.remove(&name).unwrap_or_else(unsaved);
        let profile = match change(input, &saved) {
            Ok(profile) => profile,
            Err(fault) => {
                // The edit may have been made for keys that another program has changed since.
                worlds[place].set_bindings(player, saved);
                return Err(Diagnostic::from(fault).into());
            }
        };
        file.players.insert(name.clone(), profile.clone());
        match (store, folder) {
            (Some(store), _) => {
                store.save(&name, &file.to_toml()).map_err(|error| failed("save", &name, &error))?
            }
            (None, Some(folder)) => write_atomically(folder.join(FILE), file.to_toml())?,
            (None, None) => {}
        }
        self.file = file;
        for world in worlds {
            world
                .player_named(&name)
                .into_iter()
                .for_each(|player| world.set_bindings(player, profile.clone()));
        }
        Ok(())
    }

    /// What holds this player's profile. `warnings` gets its entries that cannot be used.
    fn read(&self, player: &str, warnings: &mut Diagnostics) -> Result<BindingsFile, Diagnostics> {
        let (label, text) = match (&self.host.0.profiles, self.host.folders().user().map(|it| it.join(FILE)))
        {
            (Some(store), _) => {
                let text = store.load(player).map_err(|error| failed("load", player, &error))?;
                (format!("the profile of `{}`", one_line(player)), text.unwrap_or_default())
            }
            (None, Some(path)) if matches!(path.try_exists(), Ok(false)) => {
                return Ok(BindingsFile::default());
            }
            (None, Some(path)) => (FILE.to_owned(), read_text(path)?),
            (None, None) => return Ok(self.file.clone()),
        };
        Origin::check_cost(&label, &text)?;
        let salvaged = BindingsFile::salvage(&text);
        let faults = salvaged.as_ref().map_or_else(std::slice::from_ref, |(_, faults)| faults);
        if faults.is_empty() {
            return Ok(salvaged.unwrap_or_default().0);
        }
        let located: Diagnostics = match Origin::parse(&label, &text) {
            Ok(origin) => faults.iter().take(MOST_WARNINGS).map(|it| origin.diagnose(it)).collect(),
            // The others have no lines while the text is no TOML.
            Err(syntax) => {
                let others = faults.iter().filter(|fault| !fault.path.is_empty()).take(MOST_WARNINGS);
                syntax.into_iter().chain(others.cloned().map(Diagnostic::from)).collect()
            }
        };
        let Ok((file, _)) = salvaged else { return Err(located) };
        warnings.extend(located.into_iter().map(|mut fault| {
            fault.message.push_str("; this entry is skipped, and kept");
            fault
        }));
        Ok(file)
    }
}

fn local_players(world: &World) -> Vec<Player> {
    world.players().filter(|&player| world.player_kind(player) == Some(PlayerKind::Local)).collect()
}

fn failed(verb: &str, player: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} the profile of `{}`: {error}", one_line(player)))
        .help("try again later")
}
