//! Enhanced input: contexts, triggers and modifiers.
