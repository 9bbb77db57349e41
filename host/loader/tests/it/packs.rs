//! A pack on the SDK, once it is connected: its panics, threads, names and logs.

use std::fmt;
use std::sync::{LazyLock, Mutex, Once};
use std::thread::{self, ThreadId};

use playset_abi::code::{create, failure, message};
use playset_abi::{Failure, Instance, Message, Outcome, RVec};
use playset_core::Name;
use playset_loader::Library;
use tracing::field::Field;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::fixture::{Game, assert_has, build, wait_until};

static LINES: Mutex<Vec<(ThreadId, String)>> = Mutex::new(Vec::new());
static UNRULY: LazyLock<Library> = LazyLock::new(load);

struct Record;

impl<S: Subscriber> Layer<S> for Record {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = format!("{} {}", event.metadata().level(), event.metadata().target());
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| line += &format!(" {field}={value:?}"));
        assert!(!line.contains("upset the subscriber"));
        LINES.lock().unwrap().push((thread::current().id(), line));
    }
}

fn load() -> Library {
    static LISTEN: Once = Once::new();
    LISTEN.call_once(|| {
        let subscriber = tracing_subscriber::registry().with(Record).with(LevelFilter::DEBUG);
        tracing::subscriber::set_global_default(subscriber).unwrap();
    });
    Game::new().load("unruly", &build("unruly")).unwrap()
}

fn lines(keep: impl Fn(ThreadId, &str) -> bool) -> Vec<String> {
    let lines = LINES.lock().unwrap();
    lines.iter().filter(|(thread, line)| keep(*thread, line)).map(|(_, line)| line.clone()).collect()
}

fn make(library: &Library, does: &str) -> Outcome<Instance> {
    library.entry().create(None, create::MODIFIER, "act", &format!(r#"{{"does": "{does}"}}"#))
}

fn run(library: &Library, does: &str) -> Outcome<()> {
    let mut instance = make(library, does)?;
    let mut sample = Message::new(message::SAMPLE);
    sample.numbers[..3].copy_from_slice(&[1.0, 2.0, 3.0]);
    assert_eq!(instance.call(None, &sample, &mut RVec::new())?.value, [-1.0, -2.0, -3.0]);
    instance.destroy()
}

fn panic_message(failure: Failure) -> String {
    assert_eq!(failure.code(), failure::PANICKED);
    failure.fault().message.replace('\\', "/")
}

#[test]
fn panics_in_create_call_and_drop_come_back_with_message_and_location() {
    for does in ["panic in create", "panic in call", "panic in drop"] {
        let message = panic_message(run(&UNRULY, does).unwrap_err());
        assert_has(&message, &format!("{does} (at unruly/src/lib.rs:"));
        run(&UNRULY, "carry on").unwrap();
    }
    drop(make(&UNRULY, "panic in drop").unwrap());
}

#[test]
fn a_panic_that_is_not_text_is_contained_too() {
    assert_has(&panic_message(run(&UNRULY, "panic with a number").unwrap_err()), "at unruly/src/lib.rs:");
}

#[test]
fn a_panic_on_a_packs_own_thread_is_logged() {
    run(&UNRULY, "panic on a thread").unwrap();
    let [line] = &lines(|_, line| line.contains("adrift"))[..] else { panic!("expected one line") };
    assert!(
        line.starts_with("ERROR") && line.contains(r#"pack="unruly""#) && line.contains("lib.rs:"),
        "{line}"
    );
}

#[test]
fn a_panic_in_the_hosts_subscriber_does_not_reach_the_pack() {
    run(&UNRULY, "upset the subscriber").unwrap();
}

#[test]
fn threads_and_allocations_of_a_pack_outlive_everything_that_loaded_it() {
    let user = thread::Builder::new().name("user".into()).spawn(|| {
        let library = load();
        run(&library, "keep a thread").unwrap();
        run(&library, "panic in call").unwrap_err()
    });
    let made_by_the_pack = user.unwrap().join().unwrap();
    let beats = || lines(|_, line| line.contains(r#"module="heart""#)).len();
    let before = beats();
    wait_until(|| beats() >= before + 3);
    assert_has(&panic_message(made_by_the_pack), "panic in call");
}

#[test]
fn a_pack_shares_the_hosts_names() {
    assert_eq!(Name::find("Unruly.Own.Name"), None);
    run(&UNRULY, "intern").unwrap();
    assert!(Name::find("Unruly.Own.Name").is_some());
}

#[test]
fn logs_arrive_at_their_level_with_pack_module_and_spans() {
    run(&UNRULY, "log").unwrap();
    assert_eq!(
        lines(|thread, _| thread == thread::current().id()),
        [
            r#"ERROR playset::pack message=first pack="unruly" module="unruly""#,
            r#"WARN playset::pack message=second ammo=0 pack="unruly" module="unruly" spans="round{number=3}""#,
            r#"INFO playset::pack message=third pack="unruly" module="weapons" spans="round{number=3}:shot{}""#,
            r#"DEBUG playset::pack message=fourth \u{1b}[2J pack="unruly" module="unruly" spans="round{number=3}:shot{}""#,
        ]
    );
}
