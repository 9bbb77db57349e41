//! Takes a line to its command.

use std::any::Any;

use playset_catalog::Diagnostic;

use super::commands::{self, Meaning};
use super::grammar::{Call, Outcome};
use super::line::{Line, Step};
use super::state::Attached;
use super::{inspect, words};

impl Attached<'_> {
    pub fn start(&mut self) {
        let warnings = self.state.follower.start(&mut self.worlds);
        self.complain(warnings);
    }

    pub fn poll(&mut self, game: &mut dyn Any) {
        self.poll_saving();
        if let Err(faults) = self.finish_override(game) {
            self.complain(faults);
        }
        let warnings = self.state.follower.follow(&mut self.worlds, game);
        self.complain(warnings);
    }

    pub fn execute(&mut self, game: &mut dyn Any, line: Line<'_>) -> Step {
        self.gather();
        let step = self.dispatch(game, line.text()).unwrap_or_else(|faults| {
            for fault in faults {
                self.complain(match line.place.filter(|_| fault.is_error()) {
                    Some((file, number)) => fault.at_line(file, number, line.text()),
                    None => fault,
                });
            }
            Step::Failed
        });
        let warnings = self.state.follower.give_profiles(&mut self.worlds);
        self.complain(warnings);
        step
    }

    fn dispatch(&mut self, game: &mut dyn Any, line: &str) -> Outcome {
        let words = words::parse(line).map_err(Diagnostic::from)?;
        let Some((name, rest)) = words.split_first() else { return Ok(Step::Done) };
        match commands::find(self.state, self.world(), &name.text)? {
            Meaning::BuiltIn(command) => {
                let arguments = command.read(rest)?;
                (command.run)(&mut Call { console: self, game, arguments })
            }
            Meaning::Pack { .. } => inspect::pack_command(self, game, &name.text, rest),
        }
    }
}
