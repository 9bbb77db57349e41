use crate::{RStr, RString, RVec};

capability! {
    /// The `assets/` folder of what is being staged. It works only then.
    Files, FilesV1, files {
        /// Appends the bytes of a file.
        fn read_asset(path: RStr<'_>, out: &mut RVec<u8>) -> ();
        /// The paths of the files in a folder and below it, sorted, as a JSON list.
        fn list_assets(folder: RStr<'_>) -> RString;
    }
}
