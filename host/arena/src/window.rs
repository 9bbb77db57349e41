//! The window: the arena from above, the HUD, and the inspector.

mod app;
mod devices;
mod effects;
mod event_loop;
mod field;
mod figures;
#[cfg(feature = "gamepad")]
mod gamepad;
mod keyboard;
mod paint;
mod theme;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use eframe::egui::ViewportBuilder;
use playset::input::ProfileEdit;
use playset::{Console, DeviceEvent, Diagnostic, Diagnostics, Report};

use self::app::App;
use self::keyboard::Keyboard;

/// What the window shows and controls: a local world, a replay, or one side of a network game.
pub trait Game {
    /// The window draws this console's selected world, as its selected player sees it.
    fn console(&self) -> &Console;

    /// Runs the ticks that are due, and gives what happened.
    fn advance(&mut self) -> Vec<Report>;

    /// How much of the time until the next tick has passed, from 0 to 1.
    fn tick_fraction(&self) -> f32;

    /// Takes in what the player's devices did.
    fn feed(&mut self, event: DeviceEvent);

    /// Lets go of all of the player's keys.
    fn release_keys(&mut self);

    /// Runs a console line. Everything that the inspector changes comes through here.
    fn execute(&mut self, line: &str);

    /// Changes and saves the player's keys or options, for the controls screen.
    ///
    /// # Errors
    /// The edit is refused, as it is unless a game says otherwise.
    fn edit_profile(&mut self, edit: &ProfileEdit) -> Result<(), Diagnostics> {
        let _ = edit;
        Err(Diagnostic::error("this game keeps no profiles").help("use `rebind` in the console").into())
    }

    /// Whether the window should close.
    fn is_over(&self) -> bool;
}

thread_local! {
    /// Set while this thread opens the window. The window libraries panic if one that they need is missing.
    static OPENING: Cell<bool> = const { Cell::new(false) };
}

/// Plays a game in a window, until that is closed or the game is over. Call it on the main thread.
///
/// # Errors
/// There is no display, or a graphics library is missing. The message is one line.
pub fn open_window(game: &mut dyn Game) -> Result<(), Diagnostic> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && is_set("WAYLAND_DISPLAY") && !is_set("DISPLAY") {
        return Err(Diagnostic::error("the window needs X11 or XWayland, and there is only Wayland"));
    }
    let viewport = ViewportBuilder::default()
        .with_title("Playset")
        .with_inner_size([1360.0, 800.0])
        .with_min_inner_size([1040.0, 600.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !OPENING.get() {
            usual(panic);
        }
    }));
    OPENING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(move || {
        let keyboard = &Keyboard { layout: playset_ui::system_layout().into(), ..Keyboard::default() };
        let create: eframe::AppCreator<'_> = Box::new(move |creation| {
            OPENING.set(false);
            theme::install(&creation.egui_ctx);
            Ok(Box::new(App::new(game, keyboard)))
        });
        event_loop::run(options, create, keyboard)
    }));
    let reason = match (OPENING.replace(false), outcome) {
        (false, Ok(Ok(()))) => return Ok(()),
        // There is a display, but eframe gave up before it had anything to draw with.
        (true, Ok(Ok(()))) => "OpenGL is missing or unusable".to_owned(),
        (_, Ok(Err(error))) => error.to_string(),
        (false, Err(panic)) => panic::resume_unwind(panic),
        (true, Err(panic)) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a library failed").to_owned()
        }
    };
    Err(Diagnostic::error(format!("no window can be opened ({})", essence(&reason))))
}

/// The first line of a library's error, without the place in that library's source.
fn essence(reason: &str) -> &str {
    let line = reason.lines().next().unwrap_or_default();
    let after_place = line.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
    after_place.map_or(line, |(_, message)| message).trim_end_matches('.')
}
