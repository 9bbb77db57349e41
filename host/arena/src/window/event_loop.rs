//! Runs eframe, and stands between it and the window's events.

use std::cell::RefCell;

use eframe::{AppCreator, EframeWinitApplication, NativeOptions, UserEvent};
use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, Modifiers, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

use super::keyboard::Keyboard;

thread_local! {
    /// A process can make only one, so it is kept for the next window.
    static EVENT_LOOP: RefCell<Option<EventLoop<UserEvent>>> = const { RefCell::new(None) };
}

/// Returns when the window has closed, or eframe could not make it.
pub(super) fn run<'a>(
    options: NativeOptions,
    create: AppCreator<'a>,
    keyboard: &'a Keyboard,
) -> Result<(), EventLoopError> {
    EVENT_LOOP.with_borrow_mut(|kept| {
        let event_loop = match kept {
            Some(event_loop) => event_loop,
            None => kept.insert(EventLoop::with_user_event().build()?),
        };
        let eframe = eframe::create_native("playset", options, create, event_loop);
        event_loop.run_app_on_demand(&mut Handler { eframe, keyboard, modifiers: Modifiers::default() })
    })
}

struct Handler<'a> {
    eframe: EframeWinitApplication<'a>,
    keyboard: &'a Keyboard,
    modifiers: Modifiers,
}

impl ApplicationHandler<UserEvent> for Handler<'_> {
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, mut event: WindowEvent) {
        match &mut event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = *modifiers,
            // The player may have been away to choose another layout.
            WindowEvent::Focused(true) => *self.keyboard.layout.borrow_mut() = playset_ui::system_layout(),
            // eframe takes C, V and X for the clipboard while it knows that Ctrl is down. To a game they are keys.
            WindowEvent::KeyboardInput { event: key, .. } => {
                self.keyboard.hear(key);
                let told = if self.keyboard.is_typing.get() { self.modifiers } else { Modifiers::default() };
                self.eframe.window_event(event_loop, window, WindowEvent::ModifiersChanged(told));
            }
            _ => {}
        }
        self.eframe.window_event(event_loop, window, event);
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.resumed(event_loop);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        self.eframe.new_events(event_loop, cause);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        self.eframe.user_event(event_loop, event);
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        self.eframe.device_event(event_loop, device, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.about_to_wait(event_loop);
    }

    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.suspended(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.eframe.exiting(event_loop);
    }
}
