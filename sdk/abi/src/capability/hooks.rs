use playset_core::Name;

capability! {
    /// The declarations that a host of 1.0 would take and never fire. It works only while staging.
    Hooks, HooksV1, hooks {
        /// Declares one of [`code::hook`](crate::code::hook), from `BEFORE_CHANGE` on.
        fn declare_hook(hook: u32, name: Name, priority: i32, callback: u32) -> ();
    }
}
