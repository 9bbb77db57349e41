use playset_core::Name;

use crate::ROption;

capability! {
    /// What the code of a running ability does. Each fails once the activation is over.
    Tasks, TasksV1, tasks {
        /// Checks and pays cost and cooldown. A failure cancels the ability.
        fn commit(activation: u64) -> ();
        /// Ends the ability, or cancels it.
        fn finish(activation: u64, canceled: bool) -> ();
        /// Starts one of [`code::task`](crate::code::task), and gives its number.
        fn wait(activation: u64, task: u32, name: ROption<Name>, seconds: f64) -> u64;
        /// Confirms its targeting.
        fn confirm(activation: u64) -> ();
        /// Applies the effects of its targeting to the targets last confirmed.
        fn apply_to_targets(activation: u64) -> ();
    }
}
