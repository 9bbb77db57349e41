//! `expect`: assertions about the events since the last one.

use std::collections::{BTreeMap, VecDeque};

use playset_core::{Fault, Value};

use super::words::Word;

/// How many megabytes of events are kept for an `expect` that may never come.
const MEGABYTES: usize = 32;
/// About what an event takes beside its text: a place in the list, and the allocator's share.
const OVERHEAD: usize = 32;
/// Positions are `f32`, and people write `0.1`.
const TOLERANCE: f64 = 1e-4;

/// The events since the last `expect`, by kind. The kind that takes the most room loses its oldest first, so
/// a flood of one kind does not hide the others.
#[derive(Default)]
pub(super) struct History {
    kinds: BTreeMap<String, Kept>,
    bytes: usize,
}

#[derive(Default)]
struct Kept {
    /// As JSON text, which is far smaller than its value.
    events: VecDeque<Box<str>>,
    bytes: usize,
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
        let text = event.to_string().into_boxed_str();
        let kept = self.kinds.entry(event["event"].as_str().unwrap_or_default().to_owned()).or_default();
        kept.bytes += text.len() + OVERHEAD;
        self.bytes += text.len() + OVERHEAD;
        kept.events.push_back(text);
        while self.bytes > MEGABYTES << 20 {
            // The newest of each kind stays, however large it is.
            let spare = self.kinds.values_mut().filter(|kept| kept.events.len() > 1);
            let Some(largest) = spare.max_by_key(|kept| kept.bytes) else { return };
            let freed = largest.events.pop_front().unwrap_or_default().len() + OVERHEAD;
            largest.bytes -= freed;
            largest.overflowed = true;
            self.bytes -= freed;
        }
    }

    /// The kinds of event that have come.
    pub fn kinds(&self) -> impl Iterator<Item = &String> {
        self.kinds.keys()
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
        let kept = self.kinds.get(pattern.kind);
        let texts = kept.into_iter().flat_map(|kept| &kept.events);
        let of_kind = texts.filter_map(|event| serde_json::from_str::<Value>(event).ok());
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
            _ if kept.is_some_and(|kept| kept.overflowed) => {
                Err(Fault::new(format!("cannot tell whether {wanted} has come"))
                    .help(format!("only {MEGABYTES} MB of events are kept: use `expect` more often")))
            }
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
                .suggest(pattern.kind, self.kinds())),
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
    fn a_flood_of_large_events_is_bounded_in_bytes_and_hides_no_other_kind() {
        let (mut history, actors) = (history(), "x".repeat(1 << 20));
        for tick in 0..MEGABYTES + 4 {
            history.record(&json!({ "event": "state", "tick": tick, "actors": actors }));
        }
        let kept = history.kinds.values().flat_map(|kept| &kept.events);
        assert!(kept.map(|text| text.len()).sum::<usize>() <= MEGABYTES << 20);
        assert!(expect(&mut history, "no state tick=0").unwrap_err().message.starts_with("cannot tell"));
        assert_eq!(expect(&mut history, "input action=Move and no error"), Ok(()));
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
