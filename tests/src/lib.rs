//! The manual's Rust samples, as documentation tests. The end-to-end tests are in `it/`.

#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/abilities.md")]
    mod abilities {}
    #[doc = include_str!("../../docs/combat.md")]
    mod combat {}
    #[doc = include_str!("../../docs/concepts.md")]
    mod concepts {}
    #[doc = include_str!("../../docs/delivery.md")]
    mod delivery {}
    #[doc = include_str!("../../docs/input.md")]
    mod input {}
    #[doc = include_str!("../../docs/live-changes.md")]
    mod live_changes {}
    #[doc = include_str!("../../docs/sandbox.md")]
    mod sandbox {}
    #[doc = include_str!("../../docs/saves.md")]
    mod saves {}
    #[doc = include_str!("../../docs/shipping.md")]
    mod shipping {}
    #[doc = include_str!("../../sdk/playset-sdk/src/tour.md")]
    mod sdk_tour {}
}
