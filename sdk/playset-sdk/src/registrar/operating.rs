//! What the host tells a pack of its own accord. It comes as a message with no sender, which no client can send.

use playset_abi::code::hook;
use serde::de::DeserializeOwned;

use crate::{Context, Registrar, Result};

/// Carries the request in words and the refusal, as JSON.
pub const OUTCOME_MESSAGE: &str = "playset/outcome";
/// Carries the seconds that are left or null, as JSON.
pub const DRAIN_MESSAGE: &str = "playset/drain";

/// How a pack's request for a change of mode came out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RequestOutcome {
    /// The request as a console command, such as `switch control --fresh`.
    pub request: String,
    /// Why it was refused, or `None` if it has been committed.
    pub refusal: Option<String>,
}

/// # On a server that runs unattended
///
/// In a game on Playset 1.0 these never run.
impl<F: Send + 'static> Registrar<F> {
    /// Hears how each of its own calls of [`Context::switch`], [`enable`](Context::enable) and the like came out,
    /// unless the change has stopped this code. To ask for the same again before that is no new request.
    pub fn on_request_outcome(
        &mut self,
        mut handler: impl FnMut(&mut F, &mut Context, RequestOutcome) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.on_notice(OUTCOME_MESSAGE, move |state, cx, (request, refusal)| {
            handler(state, cx, RequestOutcome { request, refusal })
        })
    }

    /// Hears, on the server and on its clients, that the server takes no new players and ends once it is empty.
    /// It gets the seconds after which the server ends anyway, if there is a limit.
    pub fn on_drain(
        &mut self,
        handler: impl FnMut(&mut F, &mut Context, Option<f64>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.on_notice(DRAIN_MESSAGE, handler)
    }

    fn on_notice<T: DeserializeOwned>(
        &mut self,
        name: &str,
        mut handler: impl FnMut(&mut F, &mut Context, T) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.listen(hook::MESSAGE, name, 0.0, move |state, cx, message| {
            let notice = message.other.is_none().then(|| serde_json::from_slice(&message.bytes).ok())??;
            Some(handler(state, cx, notice))
        })
    }
}
