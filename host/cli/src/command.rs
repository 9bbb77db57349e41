//! The commands, one file each.

mod check;
mod completions;
mod ctl;
mod describe;
mod dist;
mod inspect_save;
mod install;
mod join;
mod keys;
mod list;
mod lock;
mod new;
mod overrides;
mod pack;
mod plan;
mod probe;
mod publish;
mod run;
mod schema;
mod search;
mod serve;
mod show;
mod status;
mod token;
mod uninstall;
mod update;
mod why;

use crate::app::{App, PROBE};
use crate::outcome::Outcome;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Run(run::Run),
    Serve(serve::Serve),
    Ctl(ctl::Ctl),
    Join(join::Join),
    Status(status::Status),
    Token(token::Token),
    Plan(plan::Plan),
    Check(check::Check),
    List(list::List),
    Why(why::Why),
    Describe(describe::Describe),
    Show(show::Show),
    InspectSave(inspect_save::InspectSave),
    #[command(flatten)]
    Override(overrides::Command),
    #[command(subcommand)]
    New(new::New),
    Pack(pack::Pack),
    Install(install::Install),
    Uninstall(uninstall::Uninstall),
    Publish(publish::Publish),
    Search(search::Search),
    Update(update::Update),
    Outdated(update::Outdated),
    Keygen(keys::Keygen),
    Trust(keys::Trust),
    Lock(lock::Lock),
    Dist(dist::Dist),
    Schema(schema::Schema),
    Completions(completions::Completions),
    #[command(name = PROBE, hide = true)]
    Probe(probe::Probe),
}

impl Command {
    pub fn run(self, app: &mut App) -> Outcome {
        match self {
            Self::Run(command) => command.run(app),
            Self::Serve(command) => command.run(app),
            Self::Ctl(command) => command.run(app),
            Self::Join(command) => command.run(app),
            Self::Status(command) => command.run(app),
            Self::Token(command) => command.run(app),
            Self::Plan(command) => command.run(app),
            Self::Check(command) => command.run(app),
            Self::List(command) => command.run(app),
            Self::Why(command) => command.run(app),
            Self::Show(command) => command.run(app),
            Self::InspectSave(command) => command.run(app),
            Self::Override(command) => command.run(app),
            Self::New(command) => command.run(app),
            Self::Pack(command) => command.run(app),
            Self::Install(command) => command.run(app),
            Self::Uninstall(command) => command.run(app),
            Self::Publish(command) => command.run(app),
            Self::Search(command) => command.run(app),
            Self::Update(command) => command.run(app),
            Self::Outdated(command) => command.run(app),
            Self::Keygen(command) => command.run(app),
            Self::Trust(command) => command.run(app),
            Self::Lock(command) => command.run(app),
            Self::Describe(command) => command.run(app),
            Self::Dist(command) => command.run(app),
            Self::Schema(command) => command.run(app),
            Self::Completions(command) => command.run(app),
            Self::Probe(_) => unreachable!("a probe runs before anything is set up"),
        }
    }
}
