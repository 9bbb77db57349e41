//! All that differs between systems: the display, and what the standard library cannot do with the streams.

pub(crate) use system::{keep_ignoring_hangups, remember, restore, take_stdout};

/// Windows and macOS always claim one, so a variable can say that there is none.
pub(crate) fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !is_set("PLAYSET_NO_DISPLAY")
        && (cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
}

#[cfg(unix)]
mod system {
    use std::fs::{self, File};
    use std::io::{self, IsTerminal, Write};
    use std::os::fd::AsFd;
    use std::sync::{Mutex, PoisonError};

    use nix::sys::signal::{SigSet, Signal};
    use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};

    static SAVED: Mutex<Option<Termios>> = Mutex::new(None);

    /// `nohup` has a program ignore the loss of its terminal, and setting a handler would undo that. So the
    /// signal is held back from this thread and those that it starts. Only Linux says what is ignored.
    pub fn keep_ignoring_hangups() {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        if ignored
            .and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok())
            .is_some_and(|mask| mask & 1 == 1)
        {
            let _ = SigSet::from(Signal::SIGHUP).thread_block();
        }
    }

    /// Notes the terminal's settings, before a prompt changes them.
    pub fn remember() {
        *SAVED.lock().unwrap_or_else(PoisonError::into_inner) = tcgetattr(io::stdin()).ok();
    }

    /// Puts the terminal back, for a run that ends while its prompt waits for a key.
    pub fn restore() {
        const PLAIN_PASTE_AND_CLEAR_LINE: &[u8] = b"\x1b[?2004l\r\x1b[K";
        let Some(saved) = SAVED.lock().unwrap_or_else(PoisonError::into_inner).take() else { return };
        if tcgetattr(io::stdin()).is_ok_and(|now| now.local_flags != saved.local_flags) {
            let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &saved);
            if io::stderr().is_terminal() {
                let _ = io::stderr().write_all(PLAIN_PASTE_AND_CLEAR_LINE);
            }
        }
    }

    /// Standard output, for the caller alone: what a pack prints goes to standard error from now on.
    pub fn take_stdout() -> Box<dyn Write + Send> {
        match io::stdout().as_fd().try_clone_to_owned() {
            Ok(own) if nix::unistd::dup2_stdout(io::stderr()).is_ok() => Box::new(File::from(own)),
            _ => Box::new(io::stdout()),
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn keep_ignoring_hangups() {}

    pub fn remember() {}

    pub fn restore() {}

    pub fn take_stdout() -> Box<dyn std::io::Write + Send> {
        Box::new(std::io::stdout())
    }
}
