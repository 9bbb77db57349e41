//! Commands that speak for a player.

use playset_input::{DeviceEvent, Key};
use playset_sdk::PlayerKind;

use super::grammar::{Call, Outcome, error, key, number};
use super::line::Step;

pub(super) fn possess(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let (player, pawn) = (call.player()?, call.actor(call.word(0))?);
    if call.world().players().any(|player| player.controller() == pawn) {
        return Err(error(format!("`{}` is a controller", call.word(0)), "possess a pawn"));
    }
    call.edit(|cx| cx.possess(player, Some(pawn)))
}

pub(super) fn unpossess(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    let player = call.player()?;
    call.edit(|cx| cx.possess(player, None))
}

pub(super) fn press(call: &mut Call<'_, '_>) -> Outcome {
    feed(call, DeviceEvent::Press(key(call.word(0))?))
}

pub(super) fn release(call: &mut Call<'_, '_>) -> Outcome {
    feed(call, DeviceEvent::Release(key(call.word(0))?))
}

pub(super) fn axis(call: &mut Call<'_, '_>) -> Outcome {
    let axis = key(call.word(0))?;
    if !axis.is_axis() {
        let axes = Vec::from_iter(Key::ALL.iter().filter(|key| key.is_axis()).map(|key| key.name()));
        return Err(error(
            format!("`{axis}` is not an axis"),
            format!("`press` it, or choose from {}", axes.join(", ")),
        ));
    }
    feed(call, DeviceEvent::Axis(axis, [number(call.word(1))?, call.optional(2).map_or(Ok(0.0), number)?]))
}

fn feed(call: &mut Call<'_, '_>, event: DeviceEvent) -> Outcome {
    let player = call.player()?;
    call.console.world_mut().feed(player, [event]);
    Ok(Step::Done)
}

pub(super) fn player(call: &mut Call<'_, '_>) -> Outcome {
    let name = call.word(0).to_owned();
    let player = match call.world().player_named(&name) {
        Some(player) => player,
        None => {
            call.need_authority()?;
            let kind = if call.flag("--bot").is_some() { PlayerKind::Bot } else { PlayerKind::Local };
            let player = call.console.world_mut().add_named_player(&name, kind)?;
            // It gets its pawn in the next call that runs pack code.
            call.edit(|_| Ok(()))?;
            player
        }
    };
    call.console.state.players.insert(call.console.state.selected, player);
    Ok(Step::Done)
}
