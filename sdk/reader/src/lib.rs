//! Reads the tables of Playset's files, and goes on after a fault. It is not public API.
//!
//! A key is declared once, in the function that reads it. [`read`] runs that function on a value, and
//! refuses the keys that it did not ask for. [`describe`] runs it on no value, and gives the JSON Schema
//! of all that it asked for.
//!
//! ```
//! use playset_reader::{Reader, describe, read};
//! use serde_json::json;
//!
//! fn gun(reader: &Reader<'_>) -> Option<(u32, f64)> {
//!     reader.table(|table| {
//!         let clip = table.required("clip", "Shots before a reload").get();
//!         let range = table.key("range", "How far it reaches").or(20.0);
//!         Some((clip?, range))
//!     })
//! }
//!
//! assert_eq!(read(&json!({ "clip": 6 }), gun), Ok((6, 20.0)));
//! assert_eq!(read(&json!({ "clip": -1, "rnage": 5 }), gun).unwrap_err().len(), 2);
//! assert_eq!(describe(gun)["properties"]["range"]["default"], 20.0);
//! ```
//!
//! So ask for every key of a table before the first `?`, and branch on a value only through
//! [`Reader::either`] and [`Reader::typed`].
#![forbid(unsafe_code)]

mod reader;
mod sketch;

pub use reader::{Kind, MAX_FAULTS, Reader, Table, describe, read};
