//! The services that a service crate declares, read from its source, and a new pack's calls of them.

use std::path::{Path, PathBuf};

use playset_catalog::{Catalog, Diagnostic, read_text};
use playset_packaging::{CargoManifest, ServiceCrate, shipped_files};
use syn::spanned::Spanned;

/// How deep modules are followed. A link can make them endless.
const DEEPEST: usize = 8;

/// A `#[service]` trait.
#[derive(Clone)]
pub(crate) struct Declared {
    pub name: String,
    pub version: String,
    pub package: String,
    pub folder: PathBuf,
    /// Its path, as another crate writes it.
    pub path: String,
    /// Each on one line.
    pub methods: Vec<String>,
    /// A call that needs no value but an actor's or a default, such as `status(cx, input.actor)`.
    call: Option<String>,
    /// Whether its crate says itself where the SDK is.
    pub finds_sdk: bool,
}

/// The services that have a crate in this game, each once.
pub(crate) fn all(catalog: &Catalog) -> Vec<Declared> {
    let mut seen = std::collections::BTreeSet::new();
    let found = ServiceCrate::all(catalog).into_iter().flat_map(|found| declared_in(&found.folder));
    found.filter(|service| seen.insert(service.name.clone())).collect()
}

/// Those of these names. With no name, those that a dist was shipped with: building a crate runs its code, so
/// one that came with an installed pack must be asked for.
pub(crate) fn chosen(catalog: &Catalog, names: &[String]) -> Result<Vec<Declared>, Diagnostic> {
    let mut all = all(catalog);
    if let Some(name) = names.iter().find(|name| all.iter().all(|service| service.name != **name)) {
        let known = Vec::from_iter(all.iter().map(|service| service.name.as_str())).join(", ");
        let help = match known.as_str() {
            "" => "it has none: a game's go in services/, and a pack's in its api/".to_owned(),
            known => format!("choose from {known}; `scene` and `hud` need no crate"),
        };
        return Err(Diagnostic::error(format!("this game has no crate for the service `{name}`")).help(help));
    }
    let shipped = catalog.root().filter(|_| names.is_empty()).map(shipped_files).unwrap_or_default();
    all.retain(|service| {
        names.contains(&service.name) || shipped.iter().any(|file| file.parent() == Some(&service.folder))
    });
    Ok(all)
}

/// What cannot be read is left out.
fn declared_in(folder: &Path) -> Vec<Declared> {
    let Ok(mut manifest) = CargoManifest::read(folder) else { return Vec::new() };
    let finds_sdk = manifest
        .dependencies()
        .any(|(name, own)| name == "playset-sdk" && (own.contains_key("path") || own.contains_key("git")));
    let lib = |key: &str| manifest.0.get("lib")?.get(key)?.as_str();
    let package = manifest.name().unwrap_or_default();
    let Ok(name) = syn::parse_str::<syn::Ident>(&lib("name").unwrap_or(package).replace('-', "_")) else {
        return Vec::new();
    };
    let file = folder.join(lib("path").unwrap_or("src/lib.rs"));
    let mut traits = Vec::new();
    find_traits(items_in(&file), &file.with_file_name(""), &name.to_string(), 0, &mut traits);
    Vec::from_iter(traits.into_iter().filter_map(|(module, item)| {
        let (name, version) = name_and_version(&item)?;
        let methods = Vec::from_iter(item.items.iter().filter_map(|item| match item {
            syn::TraitItem::Fn(method) => Some(&method.sig),
            _ => None,
        }));
        Some(Declared {
            name,
            version,
            package: package.to_owned(),
            folder: folder.to_owned(),
            path: format!("{module}::{}", item.ident),
            call: methods
                .iter()
                .filter_map(|method| plain_call(method))
                .min_by_key(|call| call.0)
                .map(|call| call.1),
            methods: methods.into_iter().map(one_line).collect(),
            finds_sdk,
        })
    }))
}

fn items_in(file: &Path) -> Vec<syn::Item> {
    let parsed = read_text(file).ok().and_then(|text| syn::parse_file(&text).ok());
    parsed.map(|file| file.items).unwrap_or_default()
}

/// What is in a private module is taken to be exported by its parent.
fn find_traits(
    items: Vec<syn::Item>,
    folder: &Path,
    path: &str,
    depth: usize,
    found: &mut Vec<(String, syn::ItemTrait)>,
) {
    for item in items {
        match item {
            syn::Item::Trait(item) => found.push((path.to_owned(), item)),
            syn::Item::Mod(module) if depth < DEEPEST => {
                let folder = folder.join(module.ident.to_string());
                let files = [folder.with_extension("rs"), folder.join("mod.rs")];
                let in_files = || files.iter().flat_map(|file| items_in(file)).collect();
                let items = module.content.map_or_else(in_files, |(_, items)| items);
                let is_public = matches!(module.vis, syn::Visibility::Public(_));
                let path = if is_public { format!("{path}::{}", module.ident) } else { path.to_owned() };
                find_traits(items, &folder, &path, depth + 1, found);
            }
            _ => {}
        }
    }
}

fn name_and_version(item: &syn::ItemTrait) -> Option<(String, String)> {
    let is_service =
        |own: &&syn::Attribute| own.path().segments.last().is_some_and(|last| last.ident == "service");
    let (mut name, mut version) = (None, None);
    let read = item.attrs.iter().find(is_service)?.parse_nested_meta(|meta| {
        let slot = if meta.path.is_ident("name") { &mut name } else { &mut version };
        *slot = Some(meta.value()?.parse::<syn::LitStr>()?.value());
        Ok(())
    });
    read.ok().and(name.zip(version))
}

fn one_line(source: &impl Spanned) -> String {
    let text = source.span().source_text().unwrap_or_default();
    Vec::from_iter(text.split_whitespace()).join(" ").replace("( ", "(").replace(", )", ")")
}

/// With how many of its arguments are made up.
fn plain_call(method: &syn::Signature) -> Option<(usize, String)> {
    let (mut arguments, mut made_up) = (vec!["cx"], 0);
    for input in method.inputs.iter().skip(2) {
        let syn::FnArg::Typed(input) = input else { return None };
        let argument = match one_line(&input.ty).as_str() {
            "Actor" => "input.actor",
            "u8" | "u16" | "u32" | "u64" | "i8" | "i16" | "i32" | "i64" => "1",
            "f32" | "f64" => "1.0",
            "bool" => "true",
            _ => return None,
        };
        made_up += usize::from(argument != "input.actor");
        arguments.push(argument);
    }
    Some((made_up * 100 + arguments.len(), format!("{}({})", method.ident, arguments.join(", "))))
}

/// What a new pack's templates gain.
#[derive(Default)]
pub(super) struct Lines {
    pub dependencies: String,
    pub uses: String,
    pub handles: String,
    pub calls: String,
}

impl Lines {
    /// `path` leads from the pack's folder to the service's crate.
    pub fn add(&mut self, service: &Declared, path: String) {
        let Declared { name, version, package, .. } = service;
        let dependency = format!("{} = {{ path = {} }}\n", key(package), toml::Value::from(path));
        if !self.dependencies.contains(&dependency) {
            self.dependencies += &dependency;
        }
        let version = toml::Value::from(version.as_str());
        self.uses += &format!("{} = {{ version = {version}, optional = true }}\n", key(name));

        let handle = name.replace('-', "_").to_lowercase();
        let handle = if syn::parse_str::<syn::Ident>(&handle).is_ok() { handle } else { "the".to_owned() };
        let unused = if service.call.is_some() { "" } else { "_" };
        for method in &service.methods {
            self.handles += &format!("        // {method}\n");
        }
        self.handles += &format!(
            "        let {unused}{handle}_service = registrar.service::<dyn {}>()?;\n",
            service.path
        );
        if let Some(call) = &service.call {
            self.calls += &format!(
                "                // An example: make the call that you need.\n                \
                 if {handle}_service.is_provided(cx) {{\n                    \
                 let _answer = {handle}_service.{call}?;\n                }}\n"
            );
        }
    }
}

fn key(text: &str) -> String {
    let entry = toml::Table::from_iter([(text.to_owned(), true.into())]).to_string();
    entry.strip_suffix(" = true\n").unwrap_or_default().to_owned()
}
