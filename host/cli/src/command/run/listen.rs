//! `playset run --listen`

use playset::{Console, PlayerKind, Role, WorldConfig};

use super::Run;
use crate::app::App;
use crate::outcome::Outcome;
use crate::session::{Session, shown};
use crate::terminal::has_display;

impl Run {
    /// Plays in real time, as a server that others can join.
    pub(super) fn listen(&self, app: &mut App, experience: &str, address: &str) -> Outcome {
        let listen = self.admission.listen(address, None)?;
        let config = WorldConfig::default().tick_rate(self.tick_rate).seed(self.seed);
        let mut world = app.host()?.world(config.role(Role::ListenServer));
        world.add_player(PlayerKind::Local);
        let window = app.window.take().filter(|_| self.script.is_none() && !self.headless && has_display());
        let shown = shown(self.verbose, window.is_some());
        let mut session = Session::new(Console::new(world), app.output.clone(), shown);
        self.script.iter().try_for_each(|script| session.read_script(script))?;
        if self.watch {
            session.watch(&app.cargo(), experience)?;
        }

        session.serve(listen, experience, None)?;
        if window.is_none() && self.script.is_none() {
            session.attend()?;
        }
        if self.ticks.is_some() {
            session.end_after(self.ticks);
        }
        match window {
            Some(window) => window(&mut session)?,
            None => session.run(),
        }
        Ok(())
    }
}
