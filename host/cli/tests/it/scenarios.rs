//! Plays each script in `tests/scenarios/` on the sample game. `MODE.TOPIC.txt` starts in that mode.

use std::fs;

use crate::game::{Game, repository};

#[test]
fn every_scenario_meets_its_expectations() {
    let mut failures = Vec::new();
    let scenarios =
        Vec::from_iter(fs::read_dir(repository().join("tests/scenarios")).unwrap().map(Result::unwrap));
    assert!(!scenarios.is_empty());
    for path in scenarios.iter().map(|entry| entry.path()) {
        let (name, text) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        assert!(text.contains("\nexpect "), "{name} expects nothing");
        let mode = name.split('.').next().unwrap();
        let printed = Game::sample().command(&["run", mode, "--script", path.to_str().unwrap()]);
        // A command that is meant to fail says so in its comment, which its error quotes.
        let (meant, others): (Vec<_>, _) =
            printed.messages("error").into_iter().partition(|e| e.contains("# refused"));
        if !others.is_empty()
            || meant.len() != text.matches("# refused").count()
            || printed.status != Some(meant.len().min(1) as i32)
        {
            failures.push(format!(
                "{name}: {:?}, {} refusals\n{}\n{}",
                printed.status,
                meant.len(),
                others.join("\n"),
                printed.stderr
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
