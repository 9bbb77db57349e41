//! Commands for the keys and options that players choose.

use std::collections::BTreeSet;

use playset_catalog::Diagnostic;
use playset_core::{Fault, Name, Player, Value};
use playset_input::{
    Bindings, Key, Mapped, OnConflict, OptionKind, PlayerInput, PlayerOption, ProfileEdit, Shortcut,
};

use super::grammar::{Call, Outcome, defined, error, number, refusal};
use super::line::Step;

fn change_profile(
    call: &mut Call<'_, '_>,
    player: Player,
    change: impl FnOnce(&PlayerInput, &Bindings) -> Result<Bindings, Fault>,
) -> Outcome {
    let console = &mut *call.console;
    console.state.follower.profiles.change(&mut console.worlds, console.state.selected, player, change)?;
    Ok(Step::Done)
}

fn mappings(call: &Call<'_, '_>, player: Player) -> Vec<Mapped> {
    call.world().input(player).map(|input| input.mapped(input.bindings())).unwrap_or_default()
}

fn shortcut(text: &str) -> Outcome<Shortcut> {
    text.parse().map_err(refusal)
}

/// The keys of an action.
fn listed(all: &[Mapped], action: Name) -> String {
    let keys = BTreeSet::from_iter(all.iter().filter(|it| it.action == action).flat_map(|it| &it.keys));
    let names = Vec::from_iter(keys.into_iter().map(Shortcut::to_string));
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// What a `rebind` line asks for.
struct Rebinding {
    action: Name,
    /// `None` unbinds.
    new: Option<Shortcut>,
    from: Option<Shortcut>,
    adds: bool,
    on_conflict: OnConflict,
}

impl Rebinding {
    fn edits(&self, all: &[Mapped]) -> Result<Vec<ProfileEdit>, Fault> {
        let Self { action, new, from, on_conflict, .. } = *self;
        // A new key replaces one of its own sort, so a choice on the keyboard leaves the gamepad alone.
        let sort = |key: Key| (key.device(), key.is_pressable());
        let is_one = |chosen: &[&Mapped]| {
            let mut pairs = chosen.windows(2);
            !chosen.is_empty()
                && pairs.all(|it| {
                    if self.adds { it[0].control == it[1].control } else { it[0].default == it[1].default }
                })
        };
        let mut chosen = Vec::from_iter(all.iter().filter(|mapped| mapped.action == action));
        match (from, new) {
            (Some(old), _) if chosen.iter().any(|it| it.keys.contains(&old)) => {
                chosen.retain(|it| it.keys.contains(&old));
            }
            (Some(old), _) => chosen.retain(|it| old == it.default.into()),
            (None, Some(new)) if !is_one(&chosen) => chosen.retain(|it| sort(it.default) == sort(new.key())),
            (None, _) => {}
        }
        if chosen.is_empty() || (from.is_none() && new.is_some() && !is_one(&chosen)) {
            let new = new.map_or("none".to_owned(), |new| new.to_string());
            return Err(Fault::new(format!("`{action}` is on {}", listed(all, action)))
                .help(format!("say which of those is meant: `rebind {action} {new} --from KEY`")));
        }
        let mut olds = BTreeSet::new();
        for Mapped { control, keys, .. } in chosen {
            match from.filter(|old| keys.contains(old)) {
                _ if self.adds => _ = olds.insert((*control, None)),
                None if new.is_none() => olds.extend(keys.iter().map(|&old| (*control, Some(old)))),
                old => _ = olds.insert((*control, old.or(keys.first().copied()))),
            }
        }
        Ok(olds
            .into_iter()
            .map(|(control, old)| ProfileEdit::Key { control, old, new, on_conflict })
            .collect())
    }
}

/// The one flag of these that the line has.
fn one_of<T: Copy>(call: &Call<'_, '_>, [a, b]: [(&str, T); 2]) -> Outcome<Option<T>> {
    match (call.flag(a.0), call.flag(b.0)) {
        (Some(_), Some(_)) => Err(error(format!("`{}` and `{}` do not go together", a.0, b.0), "give one")),
        (first, second) => Ok(first.map(|_| a.1).or(second.map(|_| b.1))),
    }
}

pub(super) fn rebind(call: &mut Call<'_, '_>) -> Outcome {
    let player = call.player()?;
    let all = mappings(call, player);
    let actions = Vec::from_iter(BTreeSet::from_iter(all.iter().map(|mapped| mapped.action)));
    let action = call.optional(0).map(|text| defined("key for the action", text, &actions)).transpose()?;
    let manner = one_of::<fn(Name) -> ProfileEdit>(
        call,
        [("--toggle", ProfileEdit::Toggle), ("--hold", ProfileEdit::Hold)],
    )?;
    let on_conflict = one_of(call, [("--swap", OnConflict::Swap), ("--replace", OnConflict::Replace)])?;
    let Some(action) = action.filter(|_| call.optional(1).is_some() || manner.is_some()) else {
        if manner.is_some() {
            return Err(error("`rebind` lacks its ACTION", "write it as in `rebind Sprint --toggle`"));
        }
        return list_keys(call, player, &all, action.as_ref().map_or(&actions, std::slice::from_ref));
    };

    let rebinding = Rebinding {
        action,
        new: call.optional(1).filter(|word| !word.eq_ignore_ascii_case("none")).map(shortcut).transpose()?,
        from: call.flag("--from").map(shortcut).transpose()?,
        adds: call.flag("--add").is_some(),
        on_conflict: on_conflict.unwrap_or(OnConflict::KeepBoth),
    };
    let has_key = call.optional(1).is_some();
    change_profile(call, player, |input, profile| {
        let keys = if has_key { rebinding.edits(&input.mapped(profile))? } else { Vec::new() };
        let mut edits = keys.into_iter().chain(manner.map(|manner| manner(action)));
        edits.try_fold(profile.clone(), |profile, edit| input.edited(&profile, &edit))
    })?;
    let Some(new) = rebinding.new else { return Ok(Step::Done) };
    let is_rival = |other: &Mapped| other.keys.contains(&new) && other.action != action && other.is_active;
    if let Some(Mapped { action: rival, .. }) = mappings(call, player).into_iter().find(is_rival) {
        let help = format!("both act on it now; `rebind {rival} KEY --from {new}` moves the other");
        call.console.complain(Diagnostic::warning(format!("`{rival}` is on {new} too")).help(help));
    }
    Ok(Step::Done)
}

fn list_keys(call: &mut Call<'_, '_>, player: Player, all: &[Mapped], actions: &[Name]) -> Outcome {
    let controls = call.world().input(player).map(PlayerInput::controls).unwrap_or_default();
    let toggled =
        BTreeSet::from_iter(controls.iter().filter(|it| it.toggles == Some(true)).map(|it| it.action));
    let lines = Vec::from_iter(actions.iter().map(|action| {
        format!(
            "{action}: {}{}",
            listed(all, *action),
            if toggled.contains(action) { " (toggle)" } else { "" }
        )
    }));
    call.console.answer(
        "bindings",
        if lines.is_empty() { "this mode maps no keys".to_owned() } else { lines.join("\n") },
    );
    Ok(Step::Done)
}

/// It needs no definition, so a binding can be dropped while its feature is off.
pub(super) fn unbind(call: &mut Call<'_, '_>) -> Outcome {
    let (player, from) = (call.player()?, call.flag("--from").map(shortcut).transpose()?);
    let saved =
        Vec::from_iter(call.world().input(player).into_iter().flat_map(|input| input.bindings().actions()));
    let mapped = mappings(call, player).into_iter().map(|mapped| mapped.action);
    let action = defined("key for the action", call.word(0), &Vec::from_iter(mapped.chain(saved.clone())))?;
    if !saved.contains(&action) {
        return Ok(Step::Done);
    }
    change_profile(call, player, |input, profile| match from {
        Some(from) => {
            let mut profile = profile.clone();
            profile.clear_key(action, from);
            Ok(profile)
        }
        None => input.edited(profile, &ProfileEdit::ResetAction(action)),
    })
}

/// A value as a line gives it.
fn word(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        _ => value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string()),
    }
}

fn read_value(option: &PlayerOption, text: &str) -> Outcome<Value> {
    Ok(match (&option.kind, text.to_ascii_lowercase().as_str()) {
        (OptionKind::Number { .. }, _) => number::<f64>(text)
            .map_err(|faults| {
                let help = faults.first().and_then(|fault| fault.help.clone()).unwrap_or_default();
                error(format!("the option `{}` takes a number, and `{text}` is none", option.name), help)
            })?
            .into(),
        (OptionKind::Flag, "true" | "on") => true.into(),
        (OptionKind::Flag, "false" | "off") => false.into(),
        (OptionKind::Choice(choices), _) => match choices.iter().find(|choice| word(choice) == text) {
            Some(choice) => choice.clone(),
            None => number::<f64>(text).map_or(text.into(), Value::from),
        },
        _ => text.into(),
    })
}

pub(super) fn option(call: &mut Call<'_, '_>) -> Outcome {
    let player = call.player()?;
    let mut options = call.world().input(player).map(PlayerInput::options).unwrap_or_default();
    if let Some(text) = call.optional(0) {
        let name = defined("option", text, &Vec::from_iter(options.iter().map(|option| option.name)))?;
        options.retain(|option| option.name == name);
    }
    let edit = match (call.optional(0).and(options.first()), call.optional(1), call.flag("--reset")) {
        (Some(option), Some(text), None) => ProfileEdit::Option(option.name, read_value(option, text)?),
        (Some(option), None, Some(_)) => ProfileEdit::ResetOption(option.name),
        (.., Some(_)) => {
            return Err(error("`--reset` takes a NAME and no VALUE", "write `option NAME --reset`"));
        }
        _ => {
            let lines = Vec::from_iter(options.iter().map(|it| format!("{}: {}", it.name, word(&it.value))));
            let text =
                if lines.is_empty() { "this mode has no options".to_owned() } else { lines.join("\n") };
            call.console.answer("options", text);
            return Ok(Step::Done);
        }
    };
    change_profile(call, player, |input, profile| input.edited(profile, &edit))
}

/// What may follow `option`, or `option NAME`.
pub(super) fn option_words(input: Option<&PlayerInput>, name: Option<&str>) -> Vec<String> {
    let options = input.map(PlayerInput::options).unwrap_or_default();
    let Some(name) = name else { return options.iter().map(|option| option.name.to_string()).collect() };
    match options.iter().find(|option| option.name == name).map(|option| &option.kind) {
        Some(OptionKind::Flag) => vec!["false".to_owned(), "true".to_owned()],
        Some(OptionKind::Choice(choices)) => choices.iter().map(word).collect(),
        _ => Vec::new(),
    }
}
