//! The `playset` program: the command line, with the reference game's services.

use std::process::ExitCode;

fn main() -> ExitCode {
    let builder = playset_arena::install(playset::Host::builder());
    #[cfg(feature = "window")]
    return playset_cli::main_with_window(builder, window::play);
    #[cfg(not(feature = "window"))]
    playset_cli::main(builder)
}

#[cfg(feature = "window")]
mod window {
    use playset::{Console, DeviceEvent, Diagnostics, Report};
    use playset_cli::Session;

    pub fn play(session: &mut Session) -> Result<(), Diagnostics> {
        playset_arena::open_window(&mut Shown(session))
            .map_err(|error| error.help("--headless plays without one").into())
    }

    struct Shown<'a>(&'a mut Session);

    impl playset_arena::Game for Shown<'_> {
        fn console(&self) -> &Console {
            self.0.console()
        }

        fn advance(&mut self) -> Vec<Report> {
            self.0.advance()
        }

        fn tick_fraction(&self) -> f32 {
            self.0.tick_fraction()
        }

        fn feed(&mut self, event: DeviceEvent) {
            self.0.feed(event);
        }

        fn release_keys(&mut self) {
            self.0.release_keys();
        }

        fn execute(&mut self, line: &str) {
            self.0.execute(line);
        }

        fn edit_profile(&mut self, edit: &playset::input::ProfileEdit) -> Result<(), Diagnostics> {
            self.0.edit_profile(edit)
        }

        fn is_over(&self) -> bool {
            self.0.is_over()
        }
    }
}
