//! `save` and `load`.

use playset_catalog::Diagnostic;
use serde_json::json;

use super::grammar::{Call, Outcome, error};
use super::line::Step;
use super::report::Report;
use super::state::Attached;
use crate::autosave::Writing;
use crate::{Load, Loading, Save};

pub(super) fn save(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    call.console.finish_saving()?;
    let save = match call.flag("--actor").map(|name| call.actor(name)).transpose()? {
        Some(actor) => call.lent().save_actor(actor)?,
        None => call.lent().save()?,
    };
    let (file, path) = (call.word(0), call.world().host().save_path(call.word(0)));
    let done = Report::answer("saved", json!({ "file": file }), format!("saved {file}"), call.world());
    call.console.state.saving = Some((Writing::start(move || save.write(path))?, done));
    if call.world().config().loading == Loading::Blocking {
        call.console.finish_saving()?;
    }
    Ok(Step::Done)
}

pub(super) fn load(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    call.console.finish_saving()?;
    let load = call.flags("--fresh").fold(Load::file(call.word(0)), Load::fresh);
    super::modes::change(call, load.into())
}

pub(super) fn load_actor(call: &mut Call<'_, '_>) -> Outcome {
    call.need_authority()?;
    call.console.finish_saving()?;
    let world = call.world();
    let player = call.flag("--player").map(|name| {
        let found = world.players().find(|&player| world.player_name(player) == Some(name));
        found.ok_or_else(|| error(format!("there is no player `{name}`"), "`players` lists them"))
    });
    let (player, save) = (player.transpose()?, Save::open(world.host().save_path(call.word(0)))?);
    call.lent().load_actor(&save, player)?;
    Ok(Step::Done)
}

impl Attached<'_> {
    /// Waits for the save that is being written, and says how it came out.
    pub(super) fn finish_saving(&mut self) -> Result<(), Diagnostic> {
        let Some((mut writing, done)) = self.state.saving.take() else { return Ok(()) };
        writing.wait().map(|()| self.say(done))
    }

    pub(super) fn poll_saving(&mut self) {
        if self.state.saving.as_ref().is_some_and(|(writing, _)| writing.is_finished())
            && let Err(error) = self.finish_saving()
        {
            self.complain(error);
        }
    }
}
