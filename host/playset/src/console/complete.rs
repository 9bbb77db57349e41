//! A console as its front end sees it, and what may come next in a line that is being typed.

use std::collections::BTreeSet;

use playset_core::{Player, printable};
use playset_input::Key;

use super::commands::{self, Meaning};
use super::grammar::Command;
use super::inspect;
use super::state::State;
use super::words::{End, Word, quote, split};
use crate::World;

/// Words that can take the place of a line's last one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completions {
    /// The byte of the line at which that word starts.
    pub start: usize,
    /// Sorted, and in quotes where they need them.
    pub candidates: Vec<String>,
}

fn texts<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// What a front end reads of a [`Console`](crate::Console), or of a [`Shell`](crate::Shell) and its world.
#[derive(Clone, Copy)]
pub struct ConsoleView<'a> {
    pub(super) state: &'a State,
    pub(super) worlds: &'a [World],
}

impl std::fmt::Debug for ConsoleView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ConsoleView").field("world", self.world()).finish_non_exhaustive()
    }
}

impl<'a> ConsoleView<'a> {
    /// The selected world.
    pub fn world(&self) -> &'a World {
        &self.worlds[self.state.selected]
    }

    /// The player that commands speak for: the one last selected, or else the first local one.
    pub fn player(&self) -> Option<Player> {
        self.state.player(self.world())
    }

    /// Whether the game allows the command of this name.
    #[doc(hidden)]
    pub fn allows(&self, command: &str) -> bool {
        self.state.allows(command)
    }

    /// Whether a change that was asked for has yet to be committed or refused.
    pub fn is_loading(&self) -> bool {
        self.state.pending.is_some()
            || self.state.saving.is_some()
            || self.worlds.iter().any(World::is_loading)
    }

    /// Completes the text before the cursor: commands, flags, features, experiences, actors, keys,
    /// abilities and so on, in any letter case. It reads the game folder again for packs that are new.
    pub fn complete(&self, line: &str) -> Completions {
        let (mut words, end) = split(line);
        let (start, typed) = match end {
            End::Comment => return Completions { start: line.len(), candidates: Vec::new() },
            End::Space => (line.len(), String::new()),
            End::Word | End::OpenQuote => words.pop().map(|word| (word.start, word.text)).unwrap_or_default(),
        };
        let all = match words.split_first() {
            None => self.command_names(),
            Some((name, before)) => match commands::find(self.state, self.world(), &name.text) {
                Ok(Meaning::BuiltIn(command)) => self.next_words(command, before, &typed),
                _ => Vec::new(),
            },
        };
        let typed = typed.to_lowercase();
        let fits = |word: &&String| word.to_lowercase().starts_with(&typed) && printable(word) == **word;
        let candidates = BTreeSet::from_iter(all.iter().filter(fits).map(|word| quote(word).into_owned()));
        Completions { start, candidates: candidates.into_iter().collect() }
    }

    fn command_names(&self) -> Vec<String> {
        texts(commands::usable(self.state, self.world()).into_iter().map(Meaning::name))
    }

    fn next_words(&self, command: &Command, before: &[Word], typed: &str) -> Vec<String> {
        let (mut place, mut value_of_flag) = (0, None);
        for word in before {
            match command.flags().find(|(flag, _)| *flag == word.text) {
                Some((_, value)) => value_of_flag = value,
                None => place += usize::from(value_of_flag.take().is_none()),
            }
        }
        let placeholders = command.placeholders().0;
        let positional = placeholders.get(place).or(placeholders.last().filter(|_| command.takes_many()));
        let positional = positional.copied().filter(|_| !typed.starts_with("--"));
        match value_of_flag.or(positional) {
            Some(placeholder) => self.choices(command.name(), placeholder, before),
            None => texts(
                command.flags().map(|(flag, _)| flag).filter(|flag| before.iter().all(|w| w.text != *flag)),
            ),
        }
    }

    fn choices(&self, command: &str, placeholder: &str, before: &[Word]) -> Vec<String> {
        let (world, abilities) = (self.world(), self.world().abilities());
        let actor = before.first().and_then(|word| world.find_actor(&word.text));
        let actors = || texts(world.actors().filter_map(|actor| world.actor_name(actor)));
        let active = || texts(world.features().map(|feature| feature.pack.name));
        match (command, placeholder) {
            ("enable", _) => {
                texts(self.state.host.rescan().feature_names().filter(|name| !world.is_active(name.as_str())))
            }
            ("disable", _) | ("load", "FEATURE") => active(),
            ("reload", _) => {
                active().into_iter().filter(|name| before.iter().all(|word| word.text != *name)).collect()
            }
            ("block", _) => texts(self.state.host.rescan().feature_names()),
            ("unblock", _) => texts(self.state.host.overrides().blocks),
            ("unpin", _) => texts(self.state.host.overrides().pins.keys()),
            ("pin", _) => {
                texts(self.state.host.rescan().packs().map(|pack| format!("{}@{}", pack.name, pack.version)))
            }
            ("world", "NAME") => texts(self.worlds.iter().map(|world| world.name())),
            ("player", _) | ("kick" | "load-actor", "NAME") => {
                texts(world.players().filter_map(|player| world.player_name(player)))
            }
            ("ledger", "NAME") => texts(inspect::sources(world)),
            ("why", "NAME") => {
                let granted = texts(world.ledger().into_iter().filter_map(|entry| entry.name));
                [granted, texts(self.state.host.catalog().feature_names()), actors()].concat()
            }
            ("option", _) => {
                let input = self.player().and_then(|player| world.input(player));
                super::bindings::option_words(input, before.first().map(|word| word.text.as_str()))
            }
            (_, "EXPERIENCE") => texts(self.state.host.rescan().experience_names()),
            (_, "ACTOR") => actors(),
            (_, "CLASS") => {
                let classes = world.actors().filter_map(|actor| world.class(actor)).chain(["Pawn".into()]);
                texts(classes.filter(|class| !class.is_a("Controller".into())))
            }
            (_, "KEY") => texts(Key::ALL.iter().filter(|key| command != "axis" || key.is_axis())),
            (_, "ACTION") => {
                let input = self.player().and_then(|player| world.input(player));
                texts(input.into_iter().flat_map(|input| input.definitions().actions()).map(|(name, _)| name))
            }
            (_, "ABILITY") => texts(actor.into_iter().flat_map(|actor| abilities.abilities(actor))),
            (_, "EFFECT") => texts(abilities.definitions().effect_names()),
            (_, "+TAG|-TAG") => {
                let own =
                    actor.into_iter().flat_map(|actor| abilities.tags(actor)).map(|tag| format!("-{tag}"));
                let seen =
                    world.actors().flat_map(|actor| abilities.tags(actor)).map(|tag| format!("+{tag}"));
                own.chain(seen).collect()
            }
            (_, "EVENT") => texts(self.state.history.kinds()),
            (_, "COMMAND") => self.command_names(),
            (_, literal) if literal.contains('|') => texts(literal.split('|')),
            _ => Vec::new(),
        }
    }
}
