//! Changes of the player's keys and options that come from a menu.

use playset::input::ProfileEdit;
use playset::{Diagnostic, Diagnostics};

use super::Session;

impl Session {
    /// Changes and saves the keys or options of the console's player, so that `--record` sees it too.
    ///
    /// # Errors
    /// The edit is refused or cannot be saved, or there is no local player.
    pub fn edit_profile(&mut self, edit: &ProfileEdit) -> Result<(), Diagnostics> {
        let player = self.console.player().ok_or_else(|| {
            Diagnostic::error("this world has no local player").help("select one with `player NAME`")
        })?;
        self.console.edit_profile(player, edit)?;
        // To a recording and to a replay it is what that command is.
        self.note_line("rebind");
        Ok(())
    }
}
