//! Commands that act on actors.

use playset_core::Fault;
use playset_sdk::Service;
use playset_services::Scene;

use super::grammar::{Call, Outcome, defined, error, name, number, refusal};
use super::line::Step;

pub(super) fn spawn(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let (own, class) = (call.word(0).to_owned(), name(call.word(1))?);
    if own.is_empty() {
        return Err(error("an actor's name cannot be empty", "give it one"));
    }
    let position = match (call.optional(2), call.optional(3)) {
        (Some(x), Some(y)) => Some([number(x)?, number(y)?, 0.0]),
        (Some(_), None) => return Err(error("`spawn` has an X but no Y", "give both, or neither")),
        _ => None,
    };
    call.edit(|cx| {
        let scene = Service::<dyn Scene>::new();
        if position.is_some() && !scene.is_provided(cx) {
            return Err(Fault::new("this game has no scene, so actors have no position")
                .help("leave out X and Y")
                .into());
        }
        let actor = cx.spawn_named(class, &own)?;
        position.map_or(Ok(()), |at| scene.set_position(cx, actor, at)).inspect_err(|_| _ = cx.despawn(actor))
    })
}

pub(super) fn despawn(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let actor = call.actor(call.word(0))?;
    call.edit(|cx| cx.despawn(actor))
}

/// Even an ability that nothing defines is tried, since its feature may just have gone.
pub(super) fn activate(call: &mut Call<'_, '_>) -> Outcome {
    let (actor, ability) = (call.actor(call.word(0))?, name(call.word(1))?);
    call.edit(|cx| cx.activate(actor, ability))?;
    let known = call.world().abilities().definitions().ability_names();
    for fault in defined("ability", ability.as_str(), &known).err().into_iter().flatten() {
        call.console.complain(fault.with_severity(playset_catalog::Severity::Warning));
    }
    Ok(Step::Done)
}

pub(super) fn apply(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let actor = call.actor(call.word(0))?;
    let effect = defined("effect", call.word(1), &call.world().abilities().definitions().effect_names())?;
    let by = call.flag("--by").map(|name| call.actor(name)).transpose()?;
    let magnitudes = call.arguments.words[2..].iter().map(|word| {
        let unnamed = || error(format!("`{}` is not a magnitude", word.text), "write it as in `Damage=20`");
        let (key, value) = word.text.split_once('=').ok_or_else(unnamed)?;
        Ok((name(key)?, number(value)?))
    });
    let magnitudes = magnitudes.collect::<Outcome<Vec<_>>>()?;
    call.edit(|cx| cx.apply_with_all(actor, effect, by, &magnitudes).map(drop))
}

pub(super) fn set(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let (actor, wanted, value) = (call.actor(call.word(0))?, call.word(1), number(call.word(2))?);
    let known = || call.world().abilities().attributes(actor).map(|(name, _)| name);
    let attribute = known().find(|name| *name == wanted).ok_or_else(|| {
        let fault = Fault::new(format!("`{}` has no attribute `{wanted}`", call.word(0)));
        refusal(fault.help("`state` lists its attributes").suggest(wanted, known()))
    })?;
    call.edit(|cx| cx.set_attribute(actor, attribute, value))
}

pub(super) fn tag(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let (own, word) = (call.word(0).to_owned(), call.word(1));
    let actor = call.actor(&own)?;
    if let Some(tag) = word.strip_prefix('+') {
        let tag = name(tag)?;
        return call.edit(|cx| cx.add_tag(actor, tag));
    }
    let unsigned =
        || error(format!("`{word}` has no sign"), format!("write `+{word}` to add it, or `-{word}`"));
    let tag = name(word.strip_prefix('-').ok_or_else(unsigned)?)?;
    call.edit(|cx| {
        if cx.remove_tag(actor, tag)? {
            return Ok(());
        }
        let help = if cx.has_tag(actor, tag) {
            format!("`why {tag}` says who gave it")
        } else {
            "`state` lists its tags".to_owned()
        };
        Err(Fault::new(format!("`{own}` has no loose tag `{tag}`")).help(help).into())
    })
}

pub(super) fn cheat(call: &mut Call<'_, '_>) -> Outcome {
    match (call.word(0), call.word(1) == "on", call.word(1) == "off") {
        ("cooldowns", on, off) if on || off => call.console.world_mut().set_ignore_cooldowns(on),
        ("costs", on, off) if on || off => call.console.world_mut().set_ignore_costs(on),
        _ => return Err(error("there is no such cheat", "write `cheat cooldowns|costs on|off`")),
    }
    Ok(Step::Done)
}
