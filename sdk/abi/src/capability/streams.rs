use playset_core::Name;

capability! {
    /// Chance that no other pack disturbs.
    Streams, StreamsV1, streams {
        /// The next number of a stream that belongs to the caller's file.
        fn draw(stream: Name) -> u64;
    }
}
