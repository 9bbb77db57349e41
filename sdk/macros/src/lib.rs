//! The export and service macros of the Playset SDK. Use them through `playset-sdk`.

mod export;
mod service;

use proc_macro::TokenStream;

/// Makes this crate a pack, with the given type as its feature.
///
/// It reads the `feature.toml` beside `Cargo.toml`, exports the symbols that a host looks for in a
/// dylib or a WebAssembly module, and defines `pub static PACK` for a game that links the pack in. The symbols carry the pack's
/// name and version, so that any number of packs can share a binary.
#[proc_macro]
pub fn export(feature: TokenStream) -> TokenStream {
    export::expand(feature.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Turns a trait into a service that crosses between packs and the game:
/// `#[service(name = "ropes", version = "1.0.0")]`.
///
/// Each method takes `&mut self`, then `cx: &mut Context`, then any arguments that serde can write and
/// read, and returns a `Result` of owned data. Methods are bound by name and signature. To add one
/// later, give it a default body.
#[proc_macro_attribute]
pub fn service(arguments: TokenStream, item: TokenStream) -> TokenStream {
    service::expand(arguments.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
