use std::sync::{Mutex, mpsc};

use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode;
use bevy_time::{Time, Virtual};
use playset::services::Scene;
use playset::{Host, HostBuilder, LoadState, Loading};
use playset_bevy::*;

use crate::game::{Game, until};

#[derive(Resource, Default)]
struct Ran(Vec<&'static str>);

fn note(name: &'static str) -> impl FnMut(ResMut<Ran>) {
    move |mut ran: ResMut<Ran>| ran.0.push(name)
}

/// The systems that run in the next frame.
fn ran(game: &mut Game) -> Vec<&'static str> {
    game.app.insert_resource(Ran::default());
    game.frame(1);
    game.ecs().resource::<Ran>().0.clone()
}

fn watch(game: &mut Game) {
    let systems = (
        note("dash").run_if(feature_active("dash")),
        note("hero").run_if(in_experience("hero")),
        note("loading").run_if(is_loading),
        note("loaded").run_if(|playset: Res<Playset>| playset.load_state() == Some(LoadState::Loaded)),
        note("failed").run_if(|playset: Res<Playset>| playset.load_state() == Some(LoadState::Failed)),
    );
    game.app.init_resource::<Ran>().add_systems(Update, systems.chain());
}

fn host() -> HostBuilder {
    Host::builder().service::<dyn Scene, _>(TransformScene::y_up())
}

#[test]
fn a_system_toggles_a_feature_and_run_conditions_follow() {
    let mut game = Game::new();
    watch(&mut game);
    assert_eq!(ran(&mut game), ["dash", "hero", "loaded"]);

    game.ecs().run_system_cached(|mut playset: ResMut<Playset>| playset.disable("dash")).unwrap();
    assert_eq!(ran(&mut game), ["hero", "loaded"]);
    game.tap(KeyCode::Space);
    game.run(20);
    game.assert_at(game.pawn(), [0.0; 3]);

    game.ecs().run_system_cached(|mut playset: ResMut<Playset>| playset.enable("dash")).unwrap();
    assert_eq!(ran(&mut game), ["dash", "hero", "loaded"]);
}

#[test]
fn a_system_switches_the_mode_and_the_pawn_goes_with_the_old_one() {
    let mut game = Game::new();
    watch(&mut game);
    game.ecs().run_system_cached(|mut playset: ResMut<Playset>| playset.switch("empty")).unwrap();
    assert_eq!(game.playset().load_state(), Some(LoadState::Loading));
    assert_eq!(ran(&mut game), ["loaded"]);
    assert_eq!(game.entities_of("Pawn"), []);
}

#[test]
fn a_switch_that_is_refused_says_why_and_the_old_mode_goes_on() {
    let mut game = Game::new();
    watch(&mut game);
    game.playset().switch("her0");
    assert_eq!(ran(&mut game), ["dash", "hero", "failed"]);
    assert!(game.faults().concat().contains("`hero`"));
}

#[test]
fn frames_go_on_behind_a_loading_screen() {
    let (open, gate) = mpsc::channel::<()>();
    let gate = Mutex::new(gate);
    let host = host().approve(move |_| {
        let _ = gate.lock().unwrap().recv();
        Ok(())
    });
    let mut game = Game::unloaded(host, Loading::Background);
    watch(&mut game);
    assert_eq!((ran(&mut game), game.playset().load_state()), (vec![], None));

    game.playset().switch("hero");
    until(&mut game.app, |playset| {
        playset.progress().is_some_and(|progress| progress.text() == "loading movement")
    });
    assert_eq!(ran(&mut game), ["loading"]);
    assert_eq!(game.playset().load_state(), Some(LoadState::LoadingFeatures));

    drop(open);
    until(&mut game.app, |playset| !playset.is_loading());
    assert_eq!(ran(&mut game), ["dash", "hero", "loaded"]);
}

#[test]
fn a_pause_menu_can_switch_while_no_tick_runs() {
    let mut game = Game::unloaded(host(), Loading::Background);
    game.frame(1);
    game.ecs().resource_mut::<Time<Virtual>>().pause();
    game.playset().switch("hero");
    until(&mut game.app, |playset| playset.is_active("dash"));
    assert_eq!((game.world().ticks(), game.entities_of("Pawn").len()), (1, 1));
}
