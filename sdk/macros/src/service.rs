//! `#[service]`

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::spanned::Spanned;

struct Method<'t> {
    item: &'t syn::TraitItemFn,
    arguments: Vec<Argument<'t>>,
}

struct Argument<'t> {
    name: syn::Ident,
    declared: &'t syn::Type,
    /// What the provider decodes: the declared type, or an owned one to borrow from.
    decoded: TokenStream,
    borrow: TokenStream,
}

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (name, version) = name_and_version(arguments)?;
    let item: syn::ItemTrait = syn::parse2(item)?;
    let methods = item.items.iter().map(method).collect::<syn::Result<Vec<_>>>()?;
    let (service, visibility) = (&item.ident, &item.vis);
    let handle = format_ident!("{service}Calls");
    let handle_doc = format!("The methods of a `Service<dyn {service}>`.");
    let private = quote!(::playset_sdk::__private);

    let calls = methods.iter().enumerate().map(|(index, Method { item, arguments })| {
        let (method, output) = (&item.sig.ident, &item.sig.output);
        let docs = item.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        let names: Vec<_> = arguments.iter().map(|argument| &argument.name).collect();
        let types = arguments.iter().map(|argument| argument.declared);
        quote! {
            #(#docs)*
            pub fn #method(&self, cx: &mut ::playset_sdk::Context, #(#names: #types),*) #output {
                #private::call(cx, <dyn #service as ::playset_sdk::Interface>::keys().method(#index), &(#(#names,)*))
            }
        }
    });
    let signatures = methods.iter().map(|Method { item, arguments }| {
        let method = item.sig.ident.to_string();
        let types = arguments.iter().map(|argument| &argument.decoded);
        let output = match &item.sig.output {
            syn::ReturnType::Type(_, output) => quote!(#output),
            syn::ReturnType::Default => quote!(()),
        };
        quote!((#method, vec![#(#private::shape::<#types>()),*], #private::shape::<<#output as #private::Returns>::Value>()))
    });
    let arms = methods.iter().enumerate().map(|(index, Method { item, arguments })| {
        let method = &item.sig.ident;
        let names: Vec<_> =
            (0..arguments.len()).map(|position| format_ident!("argument{position}")).collect();
        let types = arguments.iter().map(|argument| &argument.decoded);
        let borrows = arguments.iter().map(|argument| &argument.borrow);
        quote! {
            #index => {
                let (#(#names,)*): (#(#types,)*) = #private::decode(arguments)?;
                #private::encode(&<T as #service>::#method(provider, cx, #(#borrows #names),*)?, reply)
            }
        }
    });

    Ok(quote! {
        #item

        #[doc = #handle_doc]
        #[non_exhaustive]
        #visibility struct #handle;

        impl #handle { #(#calls)* }

        impl ::playset_sdk::Interface for dyn #service {
            const NAME: &'static str = #name;
            const VERSION: &'static str = #version;
            const CALLS: &'static #handle = &#handle;
            type Calls = #handle;

            fn keys() -> &'static #private::Keys {
                static KEYS: ::std::sync::OnceLock<#private::Keys> = ::std::sync::OnceLock::new();
                KEYS.get_or_init(|| #private::Keys::new(#name, #version, vec![#(#signatures),*]))
            }
        }

        impl<T: #service> ::playset_sdk::ServedBy<T> for dyn #service {
            fn serve(
                provider: &mut T,
                cx: &mut ::playset_sdk::Context,
                method: usize,
                arguments: &[u8],
                reply: &mut #private::Buffer,
            ) -> ::playset_sdk::Result<()> {
                match method {
                    #(#arms)*
                    _ => Err(::playset_sdk::Error::unsupported()),
                }
            }
        }
    })
}

fn name_and_version(arguments: TokenStream) -> syn::Result<(String, String)> {
    let (mut name, mut version) = (None, None);
    syn::meta::parser(|meta| {
        let slot = match meta.path.get_ident().map(ToString::to_string).as_deref() {
            Some("name") => &mut name,
            Some("version") => &mut version,
            _ => return Err(meta.error("expected `name` or `version`")),
        };
        *slot = Some(meta.value()?.parse::<syn::LitStr>()?.value());
        Ok(())
    })
    .parse2(arguments)?;
    let word =
        |name: &String| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let numbers = |version: &String| version.split('.').map(|part| part.parse::<u64>().is_ok()).eq([true; 3]);
    name.filter(word).zip(version.filter(numbers)).ok_or_else(|| {
        syn::Error::new(Span::call_site(), "write `#[service(name = \"ropes\", version = \"1.0.0\")]`")
    })
}

fn method(item: &syn::TraitItem) -> syn::Result<Method<'_>> {
    let fail = || {
        syn::Error::new(
            item.span(),
            "a service has only methods like `fn name(&mut self, cx: &mut Context, …) -> Result<…>`",
        )
    };
    let syn::TraitItem::Fn(item) = item else { return Err(fail()) };
    if item.sig.receiver().is_none() || item.sig.inputs.len() < 2 || !item.sig.generics.params.is_empty() {
        return Err(fail());
    }
    let arguments = item.sig.inputs.iter().skip(2).enumerate().filter_map(|(position, input)| {
        let syn::FnArg::Typed(input) = input else { return None };
        let name = match &*input.pat {
            syn::Pat::Ident(pattern) => pattern.ident.clone(),
            _ => format_ident!("argument{position}"),
        };
        let declared = &*input.ty;
        let (decoded, borrow) = match declared {
            syn::Type::Reference(reference) => match &*reference.elem {
                syn::Type::Path(path) if path.path.is_ident("str") => (quote!(#declared), quote!()),
                syn::Type::Slice(syn::TypeSlice { elem, .. }) => (quote!(::std::vec::Vec<#elem>), quote!(&)),
                owned => (quote!(#owned), quote!(&)),
            },
            _ => (quote!(#declared), quote!()),
        };
        Some(Argument { name, declared, decoded, borrow })
    });
    Ok(Method { item, arguments: arguments.collect() })
}
