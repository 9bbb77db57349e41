//! Prints a console's reports: all of them as JSON, or the telling ones as text.

use std::time::{Duration, Instant};

use playset::{Console, Prominence, Report};

use crate::output::{Output, Style, count};

/// In real time, a person can read no more lines of play than this in a second.
const LINES_A_SECOND: usize = 12;

/// The least prominent events that a run prints. A window shows the play itself.
pub(crate) fn shown(verbose: bool, in_window: bool) -> Prominence {
    match (verbose, in_window) {
        (true, _) => Prominence::Detail,
        (false, true) => Prominence::Mode,
        (false, false) => Prominence::Play,
    }
}

pub(super) struct Feed {
    output: Output,
    shown: Prominence,
    second: Instant,
    /// The lines of play since `second` began, printed or not.
    lines: usize,
}

impl Feed {
    pub fn new(output: Output, shown: Prominence) -> Self {
        Self { output, shown, second: Instant::now(), lines: 0 }
    }

    pub fn print(&mut self, reports: &[Report], console: &Console, real_time: bool) {
        if self.second.elapsed() >= Duration::from_secs(1) {
            if self.lines > LINES_A_SECOND {
                let more = count(self.lines - LINES_A_SECOND, "more event");
                self.output.text(Style::Faint, &format!("{:>6}  and {more}; --verbose shows all", ""));
            }
            (self.second, self.lines) = (Instant::now(), 0);
        }
        let is_limited = real_time && self.shown > Prominence::Detail;
        for report in reports {
            if !self.output.shows(report) {
                continue;
            }
            if let Some(diagnostic) = report.diagnostic() {
                self.output.diagnostic(diagnostic, &report.json);
            } else if self.output.is_json() {
                self.output.event(&report.json);
            } else if report.event().is_none() {
                self.output.text(Style::Plain, &report.text());
            } else if report.prominence >= self.shown {
                if is_limited && report.prominence == Prominence::Play {
                    self.lines += 1;
                    if self.lines > LINES_A_SECOND {
                        continue;
                    }
                }
                self.event(report, console.worlds().count() > 1);
            }
        }
    }

    fn event(&self, report: &Report, names_world: bool) {
        let tick = report.json["tick"].as_u64().unwrap_or_default();
        let world = report.json["world"].as_str().filter(|_| names_world).map(|world| format!("[{world}] "));
        let style = match report.prominence {
            Prominence::Detail => Style::Faint,
            Prominence::Play => Style::Plain,
            _ => Style::Strong,
        };
        self.output.text(style, &format!("{tick:>6}  {}{}", world.unwrap_or_default(), report.text()));
    }
}
