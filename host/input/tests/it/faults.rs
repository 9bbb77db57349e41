use playset_core::{Step, TickRate};
use playset_input::{CustomKind, Definitions};

/// Each fault as "path: message (help)".
fn faults(file: &str) -> Vec<String> {
    let step = |step: &Step| match step {
        Step::Index(index) => index.to_string(),
        Step::Key(key) => key.clone(),
    };
    let faults = Definitions::from_toml(file, TickRate::new(60), &()).err().unwrap_or_default();
    faults
        .iter()
        .map(|it| format!("{}: {it}", it.path.iter().map(step).collect::<Vec<_>>().join(".")))
        .collect()
}

#[test]
fn a_bad_setting_gets_one_located_fault() {
    for (list, table, key, words) in [
        ("triggers", "type = 'hold', time = -1", ".time", "0 or more"),
        ("triggers", "type = 'hold', time = inf", ".time", "finite"),
        ("triggers", "type = 'pulse', interval = nan", ".interval", "finite"),
        ("triggers", "type = 'hold', tiem = 1", ".tiem", "did you mean `time`?"),
        ("triggers", "type = 'hodl'", ".type", "did you mean `hold`?"),
        ("triggers", "type = 'down', actuation = -1", ".actuation", "0 or more"),
        (
            "triggers",
            "type = 'hold_and_accelerate', min_interval = 1",
            ".min_interval",
            "above `max_interval`",
        ),
        ("triggers", "type = 'chord'", "", "`action` is missing"),
        ("triggers", "type = 'chord', action = 'B'", ".action", "unknown input action `B`"),
        ("triggers", "type = 'combo', actions = []", ".actions", "1 to 32"),
        ("triggers", "time = 1", "", "`type` is missing"),
        ("modifiers", "type = 'dead_zone', lower = 0.5, upper = 0.5", ".upper", "must be above"),
        ("modifiers", "type = 'dead_zone', lower = 1", ".lower", "must be above"),
        ("modifiers", "type = 'dead_zone', shape = 'axail'", ".shape", "did you mean `axial`?"),
        ("modifiers", "type = 'swizzle', order = 'xxy'", ".order", "each of the axes"),
        ("modifiers", "type = 'scale', by = [1, 2, 3, 4]", ".by", "three axes"),
        ("modifiers", "type = 'scale', by = [1, inf]", ".by", "finite"),
        ("modifiers", "type = 'response_curve', exponent = 0", ".exponent", "above zero"),
    ] {
        let found = faults(&format!("input_actions.A.{list} = [{{ {table} }}]"));
        let at = format!("input_actions.A.{list}.0{key}: ");
        assert!(
            matches!(&found[..], [one] if one.starts_with(&at) && one.contains(words)),
            "{table}: {found:?}"
        );
    }
}

#[test]
fn every_fault_is_reported_in_one_go() {
    let file = "[input_contexts.c]
        priorty = 1
        mappings = [{ action = 'A', key = 'Spcae', triggers = 'pressed' }, { key = 1 }, 7]";
    assert_eq!(
        faults(file),
        [
            "input_contexts.c.priorty: unknown key `priorty` (did you mean `priority`?)",
            "input_contexts.c.mappings.0.key: unknown key `Spcae` (did you mean `Space`?)",
            "input_contexts.c.mappings.0.triggers: expected a list in [ ], but found the text \"pressed\" (put its items in [ ])",
            "input_contexts.c.mappings.1: the key `action` is missing (add `action = …`)",
            "input_contexts.c.mappings.2: expected a table, but found the number 7 (write `{ key = value }`)",
        ]
    );
}

#[test]
fn a_cycle_of_chords_is_named_and_located() {
    let file = "
        input_actions = { A.triggers = [{ type = 'chord', action = 'B' }], B = {} }
        input_contexts.c.mappings = [{ action = 'B', key = 'B', triggers = [{ type = 'blocked_by', action = 'A' }] }]";
    let [fault] = &faults(file)[..] else { panic!("expected one fault") };
    assert!(
        fault.starts_with("input_contexts.c.mappings.0.triggers.0.action: ") && fault.contains("A -> B -> A")
    );
    assert!(faults("input_actions.A.triggers = [{ type = 'combo', actions = ['A'] }]")[0].contains("A -> A"));
}

#[test]
fn a_long_chain_of_chords_needs_no_deep_stack() {
    let link = |n: usize| format!("A{n}.triggers = [{{ type = 'chord', action = 'A{}' }}]\n", n + 1);
    let chain: String = (0..5000).map(link).collect();
    let check = move || faults(&format!("[input_actions]\n{chain}A5000 = {{}}"));
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap();
    assert_eq!(thread.join().unwrap(), [""; 0]);
}

#[test]
fn the_listed_types_are_all_built_in() {
    for (list, kinds) in [("triggers", CustomKind::Trigger), ("modifiers", CustomKind::Modifier)] {
        for kind in kinds.builtin() {
            let found = faults(&format!("input_actions.A.{list} = [{{ type = '{kind}' }}]"));
            assert!(found.iter().all(|fault| fault.contains("is missing")), "{found:?}");
        }
    }
}
