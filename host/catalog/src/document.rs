//! A TOML file as a value, and where each part of it stands.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use playset_core::{Name, Step, Value};
use playset_reader::MAX_FAULTS;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::diagnostic::{Diagnostic, Place};

/// How deeply lists and tables may nest.
pub const MAX_DEPTH: usize = 64;

/// How many keys, values, marks, gaps and line ends a file may have.
const MAX_TOKENS: usize = 1_000_000;

/// How many tables a file may have. Each takes kilobytes once it is parsed, and a dot in a key makes one.
const MAX_TABLES: usize = 100_000;

#[derive(Clone, Default)]
pub(crate) struct Document {
    pub label: String,
    pub text: String,
    pub value: Value,
    pub spans: Node,
    /// The feature whose manifest this is.
    pub feature: OnceLock<Name>,
    line_starts: Vec<usize>,
}

/// Byte offsets, in the shape of the value.
#[derive(Clone, Default)]
pub(crate) struct Node {
    pub key: usize,
    pub value: usize,
    /// The file that the offsets are in, if a patch or a mode has put this part here.
    pub from: Option<Arc<Document>>,
    /// Tells the items of a list apart, wherever a patch has moved them.
    pub id: u64,
    /// The patches that a fault at or below this part may be due to: each a file, and an offset in it.
    pub patches: Vec<(Arc<Document>, usize)>,
    pub items: Vec<Node>,
    pub entries: BTreeMap<String, Node>,
}

impl Node {
    pub fn child(&self, step: &Step) -> Option<&Self> {
        match step {
            Step::Index(index) => self.items.get(*index),
            Step::Key(key) => self.entries.get(key),
        }
    }

    /// The places of a value that is copied out of this part of `from`.
    pub fn copy_for(&self, value: &Value, from: &Arc<Document>) -> Self {
        let mut copy = Self { key: self.key, value: self.value, from: Some(from.clone()), ..Self::default() };
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            copy.items.push(Self {
                id: index as u64,
                ..self.items.get(index).unwrap_or(self).copy_for(item, from)
            });
        }
        for (key, item) in value.as_object().into_iter().flatten() {
            copy.entries.insert(key.clone(), self.entries.get(key).unwrap_or(self).copy_for(item, from));
        }
        copy
    }
}

impl Document {
    /// A value that TOML allows and Playset does not, such as `nan`, goes into `faults` and reads as 0,
    /// so that the rest of the file can still be checked.
    pub fn parse(label: &str, text: &str, faults: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut document = Self::unparsed(label, text);
        if let Some(error) = document.too_costly() {
            faults.push(error);
            return None;
        }
        match DeTable::parse(text) {
            Ok(table) => {
                let root = DeValue::Table(table.into_inner());
                (document.value, document.spans) = document.convert(&root, 0, 0, faults);
                Some(document)
            }
            Err(error) => {
                faults.push(document.syntax_error(error.message(), error.span().unwrap_or(0..0)));
                None
            }
        }
    }

    pub fn unparsed(label: &str, text: &str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { label: label.to_owned(), text: text.to_owned(), line_starts, ..Self::default() }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn line_range(&self, line: usize) -> Range<usize> {
        self.line_starts[line - 1]..self.line_starts.get(line).map_or(self.text.len(), |next| next - 1)
    }

    pub fn place(&self, offset: usize, label: String) -> Place {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_of(offset);
        let whole = self.line_range(line);
        let shown = if whole.len() <= 200 {
            whole.clone()
        } else {
            self.text.floor_char_boundary(offset.saturating_sub(60).max(whole.start))
                ..self.text.floor_char_boundary((offset + 100).min(whole.end))
        };
        let dots = |clipped: bool| if clipped { "…" } else { "" };
        let (before, after) = (dots(shown.start > whole.start), dots(shown.end < whole.end));
        let column = self.text[whole.start..offset].chars().count() + 1;
        let excerpt = format!("{before}{}{after}", &self.text[shown]);
        Place { file: self.label.clone(), line, column, excerpt, label }
    }

    fn error(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        let mut error = Diagnostic::error(message);
        error.places.push(self.place(at, String::new()));
        error
    }

    /// Finds what would cost the parser much memory or stack. Brackets and dotted keys multiply.
    pub fn too_costly(&self) -> Option<Diagnostic> {
        let (mut outer, mut depth, mut dots) = (Vec::new(), 0, 0);
        let mut tables = TableCount::default();
        for (count, token) in toml_parser::Source::new(&self.text).lex().enumerate() {
            match token.kind() {
                TokenKind::Dot => dots += 1,
                TokenKind::Comma | TokenKind::Newline => dots = 0,
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                    outer.push(depth);
                    depth += 1 + std::mem::take(&mut dots);
                }
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                    (depth, dots) = (outer.pop().unwrap_or(0), 0);
                }
                _ => {}
            }
            tables.see(token.kind(), &self.text[token.span().start()..token.span().end()], outer.len());
            if tables.count > MAX_TABLES {
                let error = self.error(token.span().start(), "this file has over 100,000 tables");
                return Some(
                    error.help("each dot in a key makes one; keep bulky data in the pack's assets folder"),
                );
            }
            // The dot of a number is no nesting, so leave room: the exact limit is applied to the tree.
            if depth + dots > MAX_DEPTH + 2 {
                return Some(self.depth_error(token.span().start()));
            }
            if count > MAX_TOKENS {
                let error = self.error(token.span().start(), "this file has over a million words and marks");
                return Some(error.help("keep bulky data in the pack's assets folder"));
            }
        }
        None
    }

    fn depth_error(&self, at: usize) -> Diagnostic {
        self.error(at, format!("lists and tables are nested over {MAX_DEPTH} deep"))
            .help("flatten them, or look for brackets that are never closed")
    }

    fn syntax_error(&self, message: &str, span: Range<usize>) -> Diagnostic {
        let at = self.text.floor_char_boundary(span.start);
        let line = self.line_range(self.line_of(at));
        let word = self.text.get(span).unwrap_or_default();
        let help = if message.contains("duplicate key") {
            "give each key, and each [table], once".to_owned()
        } else if ["true", "false"].contains(&word.to_lowercase().as_str()) {
            format!("letter case matters: write `{}`", word.to_lowercase())
        } else {
            typing_slip(&self.text[line]).unwrap_or("write `key = value`, with text in \"quotes\"").to_owned()
        };
        self.error(at, format!("this is not valid TOML: {message}")).help(help)
    }

    fn convert(
        &self,
        from: &DeValue<'_>,
        at: usize,
        depth: usize,
        faults: &mut Vec<Diagnostic>,
    ) -> (Value, Node) {
        let mut node = Node { key: at, value: at, ..Node::default() };
        let mut refuse = |error: &dyn Fn() -> Diagnostic| {
            if faults.len() < MAX_FAULTS {
                faults.push(error());
            }
            Value::from(0)
        };
        let value = match from {
            DeValue::Array(_) | DeValue::Table(_) if depth > MAX_DEPTH => refuse(&|| self.depth_error(at)),
            DeValue::String(text) => Value::from(text.as_ref()),
            DeValue::Boolean(flag) => Value::from(*flag),
            DeValue::Datetime(date) => Value::from(date.to_string()),
            DeValue::Integer(whole) => match i64::from_str_radix(whole.as_str(), whole.radix()) {
                Ok(whole) => Value::from(whole),
                Err(_) => refuse(&|| self.error(at, "this number is too large").help("stay within ±9e18")),
            },
            DeValue::Float(real) => match real.as_str().parse::<f64>() {
                Ok(real) if real.is_finite() => Value::from(real),
                _ => refuse(&|| {
                    self.error(at, format!("`{}` is not a finite number", real.as_str())).help(
                        "give an ordinary number; an effect that never ends has `duration = \"infinite\"`",
                    )
                }),
            },
            DeValue::Array(items) => Value::Array(Vec::from_iter(items.iter().map(|item| {
                let (value, child) = self.convert(item.get_ref(), item.span().start, depth + 1, faults);
                node.items.push(Node { id: node.items.len() as u64, ..child });
                value
            }))),
            DeValue::Table(table) => Value::from_iter(table.iter().map(|(key, item)| {
                let (value, child) = self.convert(item.get_ref(), item.span().start, depth + 1, faults);
                node.entries.insert(key.get_ref().to_string(), Node { key: key.span().start, ..child });
                (key.get_ref().to_string(), value)
            })),
        };
        (value, node)
    }
}

/// Counts a file's tables from its tokens. It may count one twice, but never misses one.
#[derive(Default)]
struct TableCount<'a> {
    count: usize,
    word: &'a str,
    /// The words before each dot of this key, and of the key before it.
    key: Vec<&'a str>,
    last_key: Vec<&'a str>,
    in_value: bool,
}

impl<'a> TableCount<'a> {
    fn see(&mut self, kind: TokenKind, text: &'a str, open_brackets: usize) {
        match kind {
            TokenKind::Whitespace => {}
            TokenKind::Dot => self.key.push(self.word),
            TokenKind::Equals => {
                let shared = self.key.iter().zip(&self.last_key).take_while(|(a, b)| a == b).count();
                self.count += self.key.len() - shared;
                self.last_key = std::mem::take(&mut self.key);
                self.in_value = true;
            }
            TokenKind::LeftCurlyBracket => self.enter(1),
            TokenKind::RightCurlyBracket => self.enter(0),
            TokenKind::RightSquareBracket if !self.in_value && open_brackets == 0 => {
                self.enter(self.key.len() + 1)
            }
            TokenKind::Comma | TokenKind::Newline => {
                self.key.clear();
                self.in_value &= open_brackets > 0;
            }
            _ => self.word = text,
        }
    }

    /// The keys that follow stand in another table.
    fn enter(&mut self, new_tables: usize) {
        self.count += new_tables;
        self.key.clear();
        self.last_key.clear();
    }
}

/// What a word processor or a habit may have done to this text.
pub(crate) fn typing_slip(text: &str) -> Option<&'static str> {
    let decimal_comma = |value: &str| {
        let value = value.trim_start().trim_start_matches('-');
        let rest = value.trim_start_matches(|c: char| c.is_ascii_digit());
        let decimals =
            rest.strip_prefix(',').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        rest.len() < value.len() && decimals
    };
    if text.contains(['“', '”', '„', '‘', '’']) {
        Some("these are curly quotes: type straight ones (\")")
    } else if text.contains(['\u{a0}', '\u{202f}', '\u{2007}', '\u{3000}']) {
        Some("there is a non-breaking space here: type an ordinary one")
    } else if text.contains(['\u{200b}', '\u{feff}']) {
        Some("there is an invisible character here: type the line again")
    } else if text.split('=').skip(1).any(decimal_comma) {
        Some("this looks like a decimal comma: write a point, as in 1.5")
    } else {
        None
    }
}
