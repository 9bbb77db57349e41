//! A game-feature plugin host: live, all-or-nothing game mode switches from dylib packs.
