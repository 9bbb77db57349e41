//! The resolver against a search that tries everything.

use playset_catalog::{Catalog, Pack, Request, Version, resolve};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Edge {
    None,
    Required,
    Optional,
    Conflict,
}

/// One version: its slot, and its edge to each name with the lowest and highest version meant.
#[derive(Clone, Debug)]
struct Model {
    slot: Option<u8>,
    edges: Vec<(Edge, usize, usize)>,
}

#[derive(Clone, Debug)]
struct Feature {
    versions: Vec<Model>,
    wanted: bool,
    active: Option<usize>,
    pin: Option<usize>,
}

fn feature() -> impl Strategy<Value = Feature> {
    let kind = prop_oneof![14 => Just(Edge::None), 3 => Just(Edge::Required), 2 => Just(Edge::Optional), 1 => Just(Edge::Conflict)];
    let edge = (kind, prop_oneof![Just(0), 0..3usize], 0..3usize)
        .prop_map(|(kind, low, more)| (kind, low, low + more));
    let model = (prop::option::weighted(0.25, 0..2u8), prop::collection::vec(edge, NAMES.len()));
    let versions = prop::collection::vec(model.prop_map(|(slot, edges)| Model { slot, edges }), 1..=4);
    let version = |chance| prop::option::weighted(chance, 0..3usize);
    (versions, any::<bool>(), version(0.2), version(0.05))
        .prop_map(|(versions, wanted, active, pin)| Feature { versions, wanted, active, pin })
}

fn edges(
    features: &[Feature],
    name: usize,
    version: usize,
) -> impl Iterator<Item = (usize, (Edge, usize, usize))> {
    features[name].versions[version].edges.iter().copied().enumerate().filter(move |(to, _)| *to != name)
}

/// Decides every required name in turn, and judges only complete sets.
fn first_answer(features: &[Feature], chosen: [Option<usize>; 6]) -> Option<[Option<usize>; 6]> {
    let taken = || (0..6).filter_map(|name| Some((name, chosen[name]?)));
    let all_edges = || taken().flat_map(|(name, version)| edges(features, name, version));
    let required = |name: usize| {
        features[name].wanted || all_edges().any(|(to, edge)| to == name && edge.0 == Edge::Required)
    };
    if let Some(name) = (0..6).find(|&name| chosen[name].is_none() && required(name)) {
        let Feature { versions, active, pin, .. } = &features[name];
        let mut order =
            Vec::from_iter((0..versions.len()).rev().filter(|version| pin.is_none_or(|pin| pin == *version)));
        order.sort_by_key(|version| Some(*version) != *active);
        return order.into_iter().find_map(|version| {
            let mut chosen = chosen;
            chosen[name] = Some(version);
            first_answer(features, chosen)
        });
    }
    let fits = all_edges().all(|(to, (kind, low, high))| {
        kind == Edge::None
            || chosen[to].is_none_or(|version| (low..=high).contains(&version) != (kind == Edge::Conflict))
    });
    let holders =
        |slot| taken().filter(|&(name, version)| features[name].versions[version].slot == Some(slot)).count();
    (fits && holders(0) < 2 && holders(1) < 2).then_some(chosen)
}

fn manifest(features: &[Feature], name: usize, version: usize) -> String {
    let mut text = format!("name = '{}'\nversion = '1.{version}.0'\n", NAMES[name]);
    text.extend(features[name].versions[version].slot.map(|slot| format!("exclusive = ['s{slot}']\n")));
    for (to, (kind, low, high)) in edges(features, name, version) {
        let (to, range) = (NAMES[to], format!("'>=1.{low}, <=1.{high}'"));
        text += &match kind {
            Edge::None => continue,
            Edge::Required => format!("dependencies.{to} = {range}\n"),
            Edge::Optional => format!("dependencies.{to} = {{ version = {range}, optional = true }}\n"),
            Edge::Conflict => format!("conflicts.{to} = {range}\n"),
        };
    }
    text
}

fn has_cycle(features: &[Feature], mut left: [Option<usize>; 6]) -> bool {
    let waits = |left: &[Option<usize>; 6], name, version| {
        edges(features, name, version).any(|(to, edge)| edge.0 == Edge::Required && left[to].is_some())
    };
    while let Some(name) = (0..6).find(|&name| left[name].is_some_and(|version| !waits(&left, name, version)))
    {
        left[name] = None;
    }
    left.iter().any(Option::is_some)
}

#[test]
fn the_resolver_agrees_with_brute_force() {
    let config =
        Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let (solved, refused) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let result = TestRunner::new(config).run(&prop::collection::vec(feature(), 6), |features| {
        let (mut catalog, mut request) = (Catalog::empty(), Request::default());
        for (name, feature) in features.iter().enumerate() {
            for version in 0..feature.versions.len() {
                let pack = Pack::parse("model", &manifest(&features, name, version)).unwrap();
                request.active.extend((feature.active == Some(version)).then(|| pack.clone()));
                catalog = catalog.with_pack(pack);
            }
            let name = playset_core::Name::new(NAMES[name]);
            request.enabled.extend(feature.wanted.then_some(name));
            request.overrides.pins.extend(feature.pin.map(|pin| (name, Version::new(1, pin as u64, 0))));
        }
        let expected = first_answer(&features, [None; 6]).filter(|chosen| !has_cycle(&features, *chosen));
        let plan = resolve(&catalog, &request);
        let minor = |plan: &playset_catalog::Plan, name: &str| {
            Some(plan.feature(name.into())?.pack.version.minor as usize)
        };
        prop_assert_eq!(plan.as_ref().ok().map(|plan| NAMES.map(|name| minor(plan, name))), expected);
        match plan {
            Ok(plan) => {
                solved.set(solved.get() + 1);
                for (at, feature) in plan.features.iter().enumerate() {
                    let placed = |name| plan.features[..at].iter().any(|earlier| earlier.pack.name == name);
                    prop_assert!(feature.requires.iter().copied().all(placed));
                    prop_assert!(
                        !plan.warnings.is_empty() || feature.optional_present.iter().copied().all(placed)
                    );
                }
            }
            Err(errors) => {
                refused.set(refused.get() + 1);
                prop_assert!(
                    errors.iter().all(|error| !error.places.is_empty() || error.to_string().contains("pins"))
                );
            }
        }
        Ok(())
    });
    result.unwrap();
    assert!(solved.get() > 300 && refused.get() > 300, "{solved:?} solved, {refused:?} refused");
}
