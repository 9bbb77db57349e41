//! Commands that change or select a mode.

use playset_core::nearest;
use playset_sdk::{PlayerKind, Role};

use super::grammar::{Call, Outcome, error, name};
use super::{Seat, Step};
use crate::{Change, Loading};

pub(super) fn enable(call: &mut Call<'_>) -> Outcome {
    change(call, Change::enable(call.word(0)))
}

pub(super) fn disable(call: &mut Call<'_>) -> Outcome {
    change(
        call,
        Change::Disable { feature: call.word(0).to_owned(), cascade: call.flag("--cascade").is_some() },
    )
}

pub(super) fn reload(call: &mut Call<'_>) -> Outcome {
    change(call, Change::reload(call.word(0)))
}

pub(super) fn switch(call: &mut Call<'_>) -> Outcome {
    change(
        call,
        Change::Switch { experience: call.word(0).to_owned(), fresh: call.flag("--fresh").is_some() },
    )
}

fn change(call: &mut Call<'_>, change: Change) -> Outcome {
    call.need_authority()?;
    if call.world().config().loading == Loading::Blocking {
        call.lent().apply(change)?;
    } else if call.flag("--force").is_some() {
        call.console.world_mut().request_forced(change);
    } else {
        call.console.world_mut().request(change);
    }
    Ok(Step::Done)
}

pub(super) fn world(call: &mut Call<'_>) -> Outcome {
    let (wanted, experience) = (call.word(0).to_owned(), call.optional(1).map(str::to_owned));
    let console = &mut *call.console;
    let existing = console.worlds().position(|world| world.name() == wanted);
    if let Some(place) = existing {
        console.selected = place;
        return Ok(Step::Done);
    }
    name(&wanted)?;
    let mut config = console.seats[0].world.config().clone().name(&wanted).role(Role::Standalone);
    if config.loading == Loading::Manual {
        config.loading = Loading::Background;
    }
    let experience = experience.ok_or_else(|| {
        let near = nearest(&wanted, console.worlds().map(|world| world.name()));
        let help = near.map_or_else(
            || format!("create it with `world {wanted} EXPERIENCE`"),
            |near| format!("did you mean `{near}`?"),
        );
        error(format!("there is no world `{wanted}`"), help)
    })?;
    let mut world = console.host.world(config);
    world.add_player(PlayerKind::Local);
    if world.config().loading == Loading::Blocking {
        world.with(call.game).apply(Change::switch(experience))?;
    } else {
        // What can be refused without building anything is refused before the world exists.
        console.host.rescan();
        console.host.plan(&experience)?;
        world.switch(&experience);
    }
    console.selected = console.seats.len();
    console.seats.push(Seat::new(world));
    Ok(Step::Done)
}
