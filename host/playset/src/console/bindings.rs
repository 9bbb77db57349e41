//! Commands for the keys that players choose.

use std::collections::BTreeSet;

use playset_catalog::Diagnostic;
use playset_core::{Name, Player};
use playset_input::{Bindings, Key, PlayerInput};

use super::grammar::{Call, Outcome, defined, error, key};
use super::line::Step;

/// A mapping of the mode, and the key that it listens to now.
#[derive(Clone, Copy)]
struct Mapped {
    context: Name,
    action: Name,
    default: Key,
    key: Key,
}

fn change_bindings(call: &mut Call<'_, '_>, player: Player, change: impl FnOnce(&mut Bindings)) -> Outcome {
    let name = call.world().player_name(player).unwrap_or_default().to_owned();
    call.console.state.follower.change_bindings(&mut call.console.worlds, &name, change)?;
    Ok(Step::Done)
}

fn mappings(input: &PlayerInput) -> Vec<Mapped> {
    let contexts = input.definitions().contexts();
    let all = contexts
        .flat_map(|(context, definition)| definition.mappings().iter().map(move |own| (context, own)));
    Vec::from_iter(all.map(|(context, mapping)| {
        let (action, default) = (mapping.action(), mapping.key());
        Mapped { context, action, default, key: input.bindings().key(context, action, default) }
    }))
}

/// A new key replaces one of its own sort, so a choice on the keyboard leaves the gamepad alone.
fn sort(key: Key) -> (bool, bool) {
    let on_pad = (Key::PadSouth..=Key::RightStick).contains(&key);
    (on_pad, key.is_axis() && !matches!(key, Key::LeftTrigger | Key::RightTrigger))
}

fn listed(keys: impl Iterator<Item = Key>) -> String {
    Vec::from_iter(BTreeSet::from_iter(keys).into_iter().map(Key::name)).join(", ")
}

pub(super) fn rebind(call: &mut Call<'_, '_>) -> Outcome {
    let player = call.player()?;
    let input = call.world().input(player);
    let all = input.map(mappings).unwrap_or_default();
    let active = input.map(PlayerInput::contexts).unwrap_or_default();
    let actions = Vec::from_iter(BTreeSet::from_iter(all.iter().map(|mapped| mapped.action)));
    let action = call.optional(0).map(|text| defined("key for the action", text, &actions)).transpose()?;
    let of = |action: Name| all.iter().copied().filter(move |mapped| mapped.action == action);

    let Some((action, new)) = action.zip(call.optional(1).map(key).transpose()?) else {
        let shown = actions.iter().filter(|own| action.is_none_or(|action| action == **own));
        let lines =
            Vec::from_iter(shown.map(|&own| format!("{own}: {}", listed(of(own).map(|mapped| mapped.key)))));
        call.console.answer(
            "bindings",
            if lines.is_empty() { "this mode maps no keys".to_owned() } else { lines.join("\n") },
        );
        return Ok(Step::Done);
    };

    let only_one =
        |chosen: &[Mapped]| chosen.first().is_some_and(|a| chosen.iter().all(|b| a.default == b.default));
    let mut chosen = Vec::from_iter(of(action));
    match call.flag("--from").map(key).transpose()? {
        Some(old) if chosen.iter().any(|mapped| mapped.key == old) => {
            chosen.retain(|mapped| mapped.key == old)
        }
        Some(old) => chosen.retain(|mapped| mapped.default == old),
        None if only_one(&chosen) => {}
        None => chosen.retain(|mapped| sort(mapped.default) == sort(new)),
    }
    if chosen.is_empty() || (call.flag("--from").is_none() && !only_one(&chosen)) {
        return Err(error(
            format!("`{action}` is on {}", listed(of(action).map(|mapped| mapped.key))),
            format!("say which of those to replace: `rebind {action} {new} --from KEY`"),
        ));
    }
    change_bindings(call, player, |bindings| {
        chosen.iter().for_each(|mapped| bindings.set(mapped.context, action, mapped.default, new));
    })?;
    let rival = all
        .iter()
        .find(|other| other.key == new && other.action != action && active.contains(&other.context));
    if let Some(Mapped { action: rival, .. }) = rival {
        let help = format!("both act on it now; `rebind {rival} KEY --from {new}` moves the other");
        call.console.complain(Diagnostic::warning(format!("`{rival}` is on {new} too")).help(help));
    }
    Ok(Step::Done)
}

/// It needs no definition, so a binding can be dropped while its feature is off.
pub(super) fn unbind(call: &mut Call<'_, '_>) -> Outcome {
    let (player, from) = (call.player()?, call.flag("--from").map(key).transpose()?);
    let input = call.world().input(player);
    let mut saved = Vec::from_iter(input.into_iter().flat_map(|input| input.bindings().iter()));
    let mapped = input.map(mappings).unwrap_or_default().into_iter().map(|mapped| mapped.action);
    let known = Vec::from_iter(saved.iter().map(|binding| binding.action).chain(mapped));
    let action = defined("key for the action", call.word(0), &known)?;
    saved
        .retain(|own| own.action == action && from.is_none_or(|from| from == own.key || from == own.default));
    if saved.is_empty() {
        return Ok(Step::Done);
    }
    change_bindings(call, player, |bindings| {
        saved.iter().for_each(|binding| _ = bindings.clear(binding.context, action, binding.default));
    })
}
