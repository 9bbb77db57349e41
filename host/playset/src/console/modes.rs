//! Commands that change or select a mode.

use playset_core::nearest;
use playset_sdk::{PlayerKind, Role};

use super::grammar::{Call, Outcome, error, name};
use super::line::Step;
use super::state::Worlds;
use crate::{Change, Loading};

/// The toggle that outlasts switches, if the line asks for that.
fn kept(call: &Call<'_, '_>, enabled: bool) -> Option<Change> {
    let (feature, cascade) = (call.word(0).to_owned(), call.flag("--cascade").is_some());
    call.flag("--keep").map(|_| Change::Keep { feature, enabled, cascade })
}

pub(super) fn enable(call: &mut Call<'_, '_>) -> Outcome {
    let feature = call.word(0).to_owned();
    let make = if call.flag("--cascade").is_some() { Change::EnableCascade } else { Change::Enable };
    change(call, kept(call, true).unwrap_or(make(feature)))
}

pub(super) fn disable(call: &mut Call<'_, '_>) -> Outcome {
    let (feature, cascade) = (call.word(0).to_owned(), call.flag("--cascade").is_some());
    change(call, kept(call, false).unwrap_or(Change::Disable { feature, cascade }))
}

pub(super) fn reload(call: &mut Call<'_, '_>) -> Outcome {
    let features = Vec::from_iter(call.arguments.words.iter().map(|word| word.text.clone()));
    let reload = match (&features[..], call.flag("--fresh").is_some()) {
        ([], true) => {
            return Err(error(
                "`reload --fresh` lacks its FEATURE",
                "name each that is to lose its saved state",
            ));
        }
        ([], false) => Change::ReloadChanged,
        ([feature], false) => Change::reload(feature),
        (_, fresh) => Change::ReloadTogether { features, fresh },
    };
    change(call, reload)
}

pub(super) fn switch(call: &mut Call<'_, '_>) -> Outcome {
    change(
        call,
        Change::Switch { experience: call.word(0).to_owned(), fresh: call.flag("--fresh").is_some() },
    )
}

pub(super) fn change(call: &mut Call<'_, '_>, change: Change) -> Outcome {
    if !call.world().is_own_pack_change(&change) {
        call.need_authority()?;
    }
    if call.world().config().loading == Loading::Blocking {
        call.lent().apply(change)?;
    } else if call.flag("--force").is_some() {
        call.console.world_mut().request_forced(change);
    } else {
        call.console.world_mut().request(change);
    }
    Ok(Step::Done)
}

pub(super) fn world(call: &mut Call<'_, '_>) -> Outcome {
    let (wanted, experience) = (call.word(0).to_owned(), call.optional(1).map(str::to_owned));
    let state = &mut *call.console.state;
    if let Some(place) = call.console.worlds.iter().position(|world| world.name() == wanted) {
        state.selected = place;
        return Ok(Step::Done);
    }
    let Worlds::Owned(worlds) = &mut call.console.worlds else {
        return Err(error("this game makes its own worlds", "`switch EXPERIENCE` changes this one's mode"));
    };
    name(&wanted)?;
    let mut config = worlds[0].config().clone().name(&wanted).role(Role::Standalone);
    if config.loading == Loading::Manual {
        config.loading = Loading::Background;
    }
    let experience = experience.ok_or_else(|| {
        let near = nearest(&wanted, worlds.iter().map(|world| world.name()));
        let help = near.map_or_else(
            || format!("create it with `world {wanted} EXPERIENCE`"),
            |near| format!("did you mean `{near}`?"),
        );
        error(format!("there is no world `{wanted}`"), help)
    })?;
    let mut world = state.host.world(config);
    world.add_player(PlayerKind::Local);
    if world.config().loading == Loading::Blocking {
        world.with(call.game).apply(Change::switch(experience))?;
    } else {
        // What can be refused without building anything is refused before the world exists.
        state.host.rescan();
        state.host.plan(&experience)?;
        world.switch(&experience);
    }
    state.selected = worlds.len();
    worlds.push(world);
    Ok(Step::Done)
}
