//! The commands, one file each.

mod check;
mod dist;
mod list;
mod overrides;
mod plan;
pub(crate) mod probe;
mod run;
mod why;

use playset::Diagnostics;

use crate::app::App;

/// How a command ended. An error that it has printed itself makes the exit status 1 too.
pub(crate) type Outcome<T = ()> = Result<T, Diagnostics>;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Run(run::Run),
    Plan(plan::Plan),
    Check(check::Check),
    List(list::List),
    Why(why::Why),
    #[command(flatten)]
    Override(overrides::Command),
    Dist(dist::Dist),
    #[command(name = probe::NAME, hide = true)]
    Probe(probe::Probe),
}

impl Command {
    pub fn run(self, app: &mut App) -> Outcome {
        match self {
            Self::Run(command) => command.run(app),
            Self::Plan(command) => command.run(app),
            Self::Check(command) => command.run(app),
            Self::List(command) => command.run(app),
            Self::Why(command) => command.run(app),
            Self::Override(command) => command.run(app),
            Self::Dist(command) => command.run(app),
            Self::Probe(_) => unreachable!("a probe runs before anything is set up"),
        }
    }
}
