//! A modder who has only the shipped Ropeworks.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::GAME;

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Runs a command that must succeed with no warning, and gives its last event.
#[track_caller]
fn run(program: &Path, root: &Path, arguments: &[&str]) -> Value {
    let mut command = Command::new(program);
    command.args(arguments).arg("--json").arg("--root").arg(root);
    let output = command.env("CARGO_TARGET_DIR", Path::new(SCRATCH).join("packs")).output().unwrap();
    let [events, notes] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success() && !events.contains(r#""event":"warning""#), "{events}\n{notes}");
    serde_json::from_str(events.lines().last().unwrap()).unwrap()
}

#[test]
fn a_new_pack_in_the_dist_calls_the_games_service() {
    let (tool, dist) =
        (Path::new(env!("CARGO_BIN_EXE_ropeworks-tool")), Path::new(SCRATCH).join("ropeworks dist"));
    let _ = fs::remove_dir_all(&dist);
    run(tool, Path::new(GAME), &["dist", dist.to_str().unwrap(), "--profile", "dev"]);
    let shipped = |arguments: &[&str]| run(&dist.join(tool.file_name().unwrap()), &dist, arguments);

    let found = shipped(&["describe"]);
    assert_eq!(found["services"]["ropes"]["crate"]["path"], "services/ropes");
    assert_eq!(found["actions"]["spawn_table"]["schema"]["required"], json!(["class", "at"]));
    assert!(found["classes"]["Post"].is_object(), "{found}");
    assert!(fs::read_to_string(dist.join(".playset/schemas/feature.json")).unwrap().contains("spawn_table"));

    let key = shipped(&["new", "feature", "lasso"])["key"].as_str().unwrap().to_owned();
    let (file, example) = (dist.join("features/lasso/src/lib.rs"), "ropes_service.cut(cx, 1)?;");
    let code = fs::read_to_string(&file).unwrap();
    assert!(code.contains(example), "{code}");
    let tie = r#"{
        let calf = cx.spawn("Calf")?;
        let rope = ropes_service.tie(cx, input.actor, calf, 2.0)?;
        cx.emit("caught", None, &std::collections::BTreeMap::from([("rope", rope)]))?
    };"#;
    fs::write(file, code.replace(example, tie)).unwrap();
    let script = dist.join("script.txt");
    fs::write(&script, format!("enable lasso\npress {key}\ntick\nexpect caught and no error")).unwrap();
    shipped(&["run", "yard", "--script", script.to_str().unwrap()]);
}
