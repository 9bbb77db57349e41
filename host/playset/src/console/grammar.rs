//! Reads a command's words. Its usage line is its grammar, so help, errors and completion cannot disagree.

use std::any::Any;
use std::str::FromStr;

use playset_catalog::{Diagnostic, Diagnostics};
use playset_core::{Actor, Fault, Name, Player};
use playset_input::Key;
use playset_sdk::Context;

use super::line::Step;
use super::state::Attached;
use super::words::Word;
use crate::{Lent, World};

pub(super) type Outcome<T = Step> = Result<T, Diagnostics>;

pub(super) struct Command {
    /// Its name, then `REQUIRED`, `[OPTIONAL]` or `[MANY…]` words, then each `[--flag]` or `[--flag VALUE]`.
    pub usage: &'static str,
    pub about: &'static str,
    pub run: fn(&mut Call<'_, '_>) -> Outcome,
}

/// The words of a command that fit its usage.
#[derive(Default)]
pub(super) struct Arguments {
    pub words: Vec<Word>,
    flags: Vec<(&'static str, String)>,
}

impl Command {
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }

    /// What stands for each word that is no flag, and how many of them are required.
    pub fn placeholders(&self) -> (Vec<&'static str>, usize) {
        let words = self.usage.split(" [--").next().unwrap_or_default().split(' ').skip(1);
        let required = words.clone().take_while(|word| !word.starts_with('[')).count();
        (words.map(|word| word.trim_matches(['[', ']', '…'])).collect(), required)
    }

    /// Whether its last placeholder stands for any number of words.
    pub fn takes_many(&self) -> bool {
        self.usage.contains('…')
    }

    /// Each flag, and what stands for its value if it takes one.
    pub fn flags(&self) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
        let flags = self.usage.split('[').filter(|part| part.starts_with("--"));
        flags.map(|part| part.trim_end_matches([']', ' '])).map(|flag| match flag.split_once(' ') {
            Some((flag, value)) => (flag, Some(value)),
            None => (flag, None),
        })
    }

    pub fn read(&self, words: &[Word]) -> Outcome<Arguments> {
        let wrong = |message: String| error(message, format!("write `{}`", self.usage));
        let (name, mut arguments, mut words) = (self.name(), Arguments::default(), words.iter());
        while let Some(word) = words.next() {
            if word.quoted || !word.text.starts_with("--") {
                arguments.words.push(word.clone());
                continue;
            }
            let found = self.flags().find(|(flag, _)| *flag == word.text);
            let (flag, value) =
                found.ok_or_else(|| wrong(format!("`{name}` has no flag `{}`", word.text)))?;
            let value =
                value.map(|value| words.next().ok_or_else(|| wrong(format!("`{flag}` lacks its {value}"))));
            arguments
                .flags
                .push((flag, value.transpose()?.map(|word| word.text.clone()).unwrap_or_default()));
        }
        let (placeholders, required) = self.placeholders();
        if arguments.words.len() < required {
            return Err(wrong(format!("`{name}` lacks its {}", placeholders[arguments.words.len()])));
        }
        match arguments.words.get(placeholders.len()).filter(|_| !self.takes_many()) {
            Some(extra) => Err(error(
                format!("`{}` is a word too many for `{name}`", extra.text),
                format!("write `{}`, with quotes round a name that has spaces", self.usage),
            )),
            None => Ok(arguments),
        }
    }
}

/// A command that is being run.
pub(super) struct Call<'a, 'w> {
    pub console: &'a mut Attached<'w>,
    pub game: &'a mut dyn Any,
    pub arguments: Arguments,
}

impl Call<'_, '_> {
    /// A word that the usage requires.
    pub fn word(&self, place: usize) -> &str {
        self.optional(place).unwrap_or_default()
    }

    pub fn optional(&self, place: usize) -> Option<&str> {
        self.arguments.words.get(place).map(|word| word.text.as_str())
    }

    pub fn flag(&self, name: &str) -> Option<&str> {
        self.arguments.flags.iter().rfind(|(flag, _)| *flag == name).map(|(_, value)| value.as_str())
    }

    /// The values of a flag that repeats.
    pub fn flags(&self, name: &str) -> impl Iterator<Item = &str> {
        self.arguments.flags.iter().filter(move |(flag, _)| *flag == name).map(|(_, value)| value.as_str())
    }

    pub fn world(&self) -> &World {
        self.console.world()
    }

    pub fn lent(&mut self) -> Lent<'_> {
        self.console.world_mut().with(self.game)
    }

    pub fn edit(&mut self, body: impl FnOnce(&mut Context) -> playset_sdk::Result<()>) -> Outcome {
        self.lent().edit(body).map(|()| Step::Done).map_err(|error| refusal(error.fault()))
    }

    pub fn actor(&self, name: &str) -> Outcome<Actor> {
        let world = self.world();
        world.find_actor(name).ok_or_else(|| {
            let names = world.actors().filter_map(|actor| world.actor_name(actor));
            refusal(Fault::new(format!("there is no actor `{name}`")).help("spawn one").suggest(name, names))
        })
    }

    pub fn player(&self) -> Outcome<Player> {
        self.console
            .state
            .player(self.world())
            .ok_or_else(|| error("this world has no local player", "select one with `player NAME`"))
    }

    /// Refuses on a client, where the command would do nothing or be overwritten.
    pub fn need_authority(&self) -> Outcome<()> {
        if self.world().config().role.has_authority() {
            return Ok(());
        }
        Err(error("only the server can do that", "give the command at the server's console"))
    }
}

pub(super) fn error(message: impl Into<String>, help: impl Into<String>) -> Diagnostics {
    Diagnostic::error(message).help(help).into()
}

pub(super) fn refusal(fault: Fault) -> Diagnostics {
    Diagnostic::from(fault).into()
}

pub(super) fn name(text: &str) -> Outcome<Name> {
    Name::parse(text).map_err(|message| Diagnostic::error(message).into())
}

/// One of the names that the mode defines.
pub(super) fn defined(kind: &str, text: &str, known: &[Name]) -> Outcome<Name> {
    known.iter().copied().find(|name| *name == text).ok_or_else(|| {
        let fault =
            Fault::new(format!("this mode defines no {kind} `{text}`")).help("enable a feature that does");
        refusal(fault.suggest(text, known))
    })
}

pub(super) fn key(text: &str) -> Outcome<Key> {
    text.parse().map_err(refusal)
}

pub(super) fn number<T: FromStr + Copy + Into<f64>>(text: &str) -> Outcome<T> {
    let number = text.parse().ok().filter(|&number: &T| number.into().is_finite());
    let help =
        if text.contains(',') { "write a point, not a comma, as in `1.5`" } else { "write it as in `-1.5`" };
    number.ok_or_else(|| error(format!("`{text}` is not a number"), help))
}
