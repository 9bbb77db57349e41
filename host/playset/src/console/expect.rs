//! `expect`: assertions about the events since the last one.

use std::collections::{BTreeSet, VecDeque};

use playset_core::{Fault, Value};

use super::words::Word;

/// How many events are kept for an `expect` that may never come.
const REMEMBERED: usize = 100_000;
/// Positions are `f32`, and people write `0.1`.
const TOLERANCE: f64 = 1e-4;

/// The events since the last `expect`, as JSON text, which is far smaller than its value.
#[derive(Default)]
pub(super) struct History {
    events: VecDeque<String>,
    kinds: BTreeSet<String>,
    overflowed: bool,
}

struct Pattern<'a> {
    absent: bool,
    kind: &'a str,
    tests: Vec<Test<'a>>,
}

struct Test<'a> {
    written: &'a str,
    key: &'a str,
    sign: char,
    negated: bool,
    value: &'a str,
}

impl History {
    pub fn record(&mut self, event: &Value) {
        if self.events.len() == REMEMBERED {
            self.events.pop_front();
            self.overflowed = true;
        }
        self.events.push_back(event.to_string());
        if let Some(kind) = event["event"].as_str().filter(|kind| !self.kinds.contains(*kind)) {
            self.kinds.insert(kind.to_owned());
        }
    }

    /// The kinds of event that have come.
    pub fn kinds(&self) -> &BTreeSet<String> {
        &self.kinds
    }

    /// Checks patterns that are joined by `and`. If all hold, the events are forgotten.
    pub fn expect(&mut self, words: &[Word]) -> Result<(), Fault> {
        let patterns = words.split(|word| word.text == "and" && !word.quoted).map(Pattern::parse);
        for pattern in patterns.collect::<Result<Vec<_>, _>>()? {
            self.check(&pattern)?;
        }
        *self = Self::default();
        Ok(())
    }

    fn check(&self, pattern: &Pattern<'_>) -> Result<(), Fault> {
        let all = self.events.iter().filter_map(|event| serde_json::from_str::<Value>(event).ok());
        let of_kind = all.filter(|event| event["event"] == pattern.kind);
        let misses = |event: &Value| pattern.tests.iter().filter(|test| !test.passes(event)).count();
        let nearest = of_kind.rev().min_by_key(misses);
        let tests = pattern.tests.iter().map(|test| format!(" {}", test.written));
        let wanted = format!("`{}{}`", pattern.kind, tests.collect::<String>());
        let missing = Fault::new(format!("expected {wanted}, but no such event has come"));
        match (nearest, pattern.absent) {
            (Some(event), false) if misses(&event) == 0 => Ok(()),
            (Some(event), true) if misses(&event) == 0 => {
                Err(Fault::new(format!("expected no {wanted}, but one has come"))
                    .help(format!("it was {event}")))
            }
            _ if self.overflowed => Err(Fault::new(format!("cannot tell whether {wanted} has come"))
                .help(format!("only the last {REMEMBERED} events are kept: use `expect` more often"))),
            (_, true) => Ok(()),
            (Some(event), false) => {
                let failed = pattern.tests.iter().filter(|test| !test.passes(&event));
                let found = failed.map(|test| match look_up(&event, test.key) {
                    Some(value) => format!("{}={value}", test.key),
                    None => format!("no `{}`", test.key),
                });
                Err(missing.help(format!("the nearest has {}", Vec::from_iter(found).join(" and "))))
            }
            (None, false) => Err(missing
                .help("nothing has happened since the last `expect`")
                .suggest(pattern.kind, &self.kinds)),
        }
    }
}

impl<'a> Pattern<'a> {
    fn parse(words: &'a [Word]) -> Result<Self, Fault> {
        let absent = words.first().is_some_and(|word| word.text == "no" && !word.quoted);
        let Some((kind, tests)) = words[usize::from(absent)..].split_first() else {
            return Err(
                Fault::new("`expect` lacks an event").help("write, say, `expect ability what=activated`")
            );
        };
        let tests = tests.iter().map(|word| Test::parse(&word.text)).collect::<Result<_, _>>()?;
        Ok(Self { absent, kind: &kind.text, tests })
    }
}

impl<'a> Test<'a> {
    fn parse(written: &'a str) -> Result<Self, Fault> {
        let help = "the tests are KEY=VALUE, KEY<NUMBER, KEY>NUMBER and KEY~PART; `!=` and `!~` negate";
        let wrong = || Fault::new(format!("`{written}` is not a test")).help(help);
        let (key, rest) =
            written.split_at(written.find(['=', '<', '>', '~']).filter(|at| *at > 0).ok_or_else(wrong)?);
        let (sign, value) = (char::from(rest.as_bytes()[0]), &rest[1..]);
        if matches!(sign, '<' | '>') && value.parse::<f64>().is_err() {
            return Err(wrong());
        }
        Ok(Self { written, key: key.trim_end_matches('!'), sign, negated: key.ends_with('!'), value })
    }

    /// A key that is missing fails even a negated test, so that a misspelt one never passes.
    fn passes(&self, event: &Value) -> bool {
        let Some(found) = look_up(event, self.key) else { return false };
        let numbers = found.as_f64().zip(self.value.parse::<f64>().ok());
        let holds = match (self.sign, found) {
            ('<', _) => numbers.is_some_and(|(found, limit)| found < limit),
            ('>', _) => numbers.is_some_and(|(found, limit)| found > limit),
            ('~', Value::String(text)) => text.contains(self.value),
            ('~', Value::Array(items)) => items.iter().any(|item| equals(item, self.value)),
            ('~', Value::Object(fields)) => fields.contains_key(self.value),
            _ => equals(found, self.value),
        };
        holds != self.negated
    }
}

/// Follows a path with dots, which a key on the way may hold too.
fn look_up<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    let child = |key: &str| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?));
    child(path)
        .or_else(|| path.match_indices('.').find_map(|(at, _)| look_up(child(&path[..at])?, &path[at + 1..])))
}

fn equals(found: &Value, written: &str) -> bool {
    match found {
        Value::String(text) => text == written,
        Value::Number(number) => {
            number.as_f64().zip(written.parse::<f64>().ok()).is_some_and(|(a, b)| (a - b).abs() < TOLERANCE)
        }
        Value::Array(items) => {
            let inner = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(written);
            let parts = Vec::from_iter(inner.split_terminator(',').map(str::trim));
            parts.len() == items.len() && items.iter().zip(parts).all(|(item, part)| equals(item, part))
        }
        Value::Object(fields) => fields.get("name").is_some_and(|name| name == written),
        Value::Bool(_) | Value::Null => {
            serde_json::from_str::<Value>(written).is_ok_and(|value| value == *found)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::console::words;

    fn history() -> History {
        let mut history = History::default();
        history.record(&json!({ "event": "input", "action": "Move", "value": [0.1_f32, 1.0, 0.0] }));
        history.record(&json!({
            "event": "state",
            "features": [{ "name": "dash", "version": "1.0.0" }],
            "actors": { "Bot.1": { "attributes": { "Health": 80.0 }, "tags": [] } },
        }));
        history
    }

    fn expect(history: &mut History, line: &str) -> Result<(), Fault> {
        history.expect(&words::parse(line).unwrap())
    }

    #[test]
    fn numbers_lists_and_paths_are_compared_as_people_write_them() {
        for line in [
            "input value=0.1,1,0 value=[0.1,1.0,0] value.1>0.5 action~ov action!=Jump",
            "state features=dash features~dash features!~hud actors~Bot.1 actors.Bot.1.tags=",
            "state actors.Bot.1.attributes.Health=80 and input and no ability",
        ] {
            assert_eq!(expect(&mut history(), line), Ok(()), "{line}");
        }
        for line in
            ["input value=0.1,1", "input acton!=Jump", "no input", "input and", "input value", "input tick<x"]
        {
            assert!(expect(&mut history(), line).is_err(), "{line}");
        }
    }

    #[test]
    fn only_a_met_expectation_forgets_the_events() {
        let mut history = history();
        let fault = expect(&mut history, "input action=Jump").unwrap_err();
        assert_eq!(fault.help.unwrap(), "the nearest has action=\"Move\"");
        assert!(expect(&mut history, "input").is_ok());
        assert!(expect(&mut history, "input").is_err());
    }
}
