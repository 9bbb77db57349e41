//! What the standard library cannot do with the standard streams.

pub(crate) use system::{remember, restore, take_stdout};

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io::{self, IsTerminal, Write};
    use std::os::fd::AsFd;
    use std::sync::{Mutex, PoisonError};

    use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};

    static SAVED: Mutex<Option<Termios>> = Mutex::new(None);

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
    pub fn remember() {}

    pub fn restore() {}

    pub fn take_stdout() -> Box<dyn std::io::Write + Send> {
        Box::new(std::io::stdout())
    }
}
