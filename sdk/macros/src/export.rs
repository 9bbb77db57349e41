//! `export!`

use std::path::PathBuf;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let feature: syn::Type = syn::parse2(input)?;
    let path = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("feature.toml");
    let fail = |what: String| syn::Error::new(Span::call_site(), format!("{}: {what}", path.display()));
    let bytes = std::fs::read(&path)
        .map_err(|error| fail(format!("{error}; a pack needs one beside its Cargo.toml")))?;
    let (manifest, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
        return Err(fail("save it as UTF-8".to_owned()));
    };
    let key = |key: &str| {
        top_level(&manifest, key).ok_or_else(|| fail(format!("put `{key} = \"…\"` above the first table")))
    };
    let (name, version) = (key("name")?, key("version")?);
    let suffix = format!("{}__{}", mangle(name), mangle(version));
    let (stamp, entry) = (format_ident!("playset_stamp_{suffix}"), format_ident!("playset_pack_{suffix}"));
    let export = format!("playset_pack_{name}@{version}");
    Ok(quote! {
        /// This pack, for a game or a test that links it in.
        pub static PACK: ::playset_sdk::Pack = ::playset_sdk::Pack::new::<#feature>(#manifest);

        #[allow(non_upper_case_globals)]
        const _: () = {
            // Makes cargo rebuild the pack when its manifest changes.
            const _: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/feature.toml"));

            #[cfg_attr(not(target_arch = "wasm32"), unsafe(no_mangle))]
            #[cfg_attr(target_arch = "wasm32", unsafe(link_section = "playset_stamp"), used)]
            static #stamp: ::playset_sdk::__private::Stamp =
                ::playset_sdk::__private::Stamp::new(#name, #version, cfg!(panic = "unwind"));

            #[cfg_attr(not(target_arch = "wasm32"), unsafe(no_mangle))]
            static #entry: ::playset_sdk::__private::Entry = ::playset_sdk::__private::entry::<__Exported>();

            #[cfg(target_arch = "wasm32")]
            #[unsafe(export_name = #export)]
            unsafe extern "C" fn __create() -> u32 {
                unsafe { #entry.create() }
            }

            struct __Exported;
            impl ::playset_sdk::__private::Named for __Exported {
                type Feature = #feature;
                const NAME: &'static str = #name;
            }
        };
    })
}

/// Finds `key = "value"` above the first table. A whole TOML parser would lengthen every pack's first
/// build for the sake of two keys, and the host checks both against the real manifest anyway.
fn top_level<'m>(manifest: &'m str, key: &str) -> Option<&'m str> {
    let mut in_long_text = false;
    let lines = manifest.split(['\n', '\r']).map(str::trim).filter(|line| {
        let was_inside = in_long_text;
        in_long_text ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        !was_inside
    });
    lines.take_while(|line| !line.starts_with('[')).find_map(|line| {
        let (left, right) = line.split_once('=')?;
        (left.trim().trim_matches(['"', '\'']) == key).then(|| right.split(['"', '\'']).nth(1))?
    })
}

/// Distinct texts give distinct identifiers.
fn mangle(text: &str) -> String {
    text.bytes()
        .map(|b| if b.is_ascii_alphanumeric() { char::from(b).to_string() } else { format!("_{b:02x}") })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_from_the_top_level_only() {
        let manifest = "description = \"\"\"\n[not a table]\nname = \"no\"\n\"\"\"\r\nname = 'dash' # yes\n[x]\nversion = \"2\"";
        assert_eq!((top_level(manifest, "name"), top_level(manifest, "version")), (Some("dash"), None));
    }

    #[test]
    fn similar_names_get_different_symbols() {
        assert_ne!(mangle("a-b"), mangle("a_b"));
    }
}
