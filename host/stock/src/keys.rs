//! Reads the keys of a stock action with the function that also describes them to editors.

use playset_reader::Table;
use playset_sdk::Value;
use playset_sdk::prelude::*;

pub(crate) fn read<T>(config: &Value, read: fn(&Table<'_>) -> Option<T>) -> Result<T> {
    playset_reader::read(config, |reader| reader.table(read)).map_err(|faults| {
        faults.into_iter().next().map_or_else(|| Error::new("its keys cannot be read"), Error::from)
    })
}

pub(crate) fn target(table: &Table<'_>) -> Option<Name> {
    table.required("target", "A class of actor, such as Pawn. Its subclasses count too").get()
}
