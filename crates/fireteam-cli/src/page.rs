//! Writes the replay page: one file with its style, its modules and its traces inside it.

use std::ffi::OsStr;
use std::io::IsTerminal;

use base64::prelude::{BASE64_STANDARD, Engine};
use fireteam::trace::Trace;
use fireteam_kdl::{hint, printable};

use crate::args::{Cut, ViewArgs};
use crate::output::{self, Output, Outputs};
use crate::terminal::{self, shown};
use crate::{Failure, Outcome};

/// A page that is larger than this is slow to open, and too large for most mail.
const LARGE: usize = 10_000_000;

macro_rules! modules {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

/// The modules that only the page in a file has, and those that only a served one has. The first of each starts it.
const FILE_MODULES: [(&str, &str); 1] = modules!["replay.js"];
const LIVE_MODULES: [(&str, &str); 5] = modules!["live.js", "controls.js", "hud.js", "play.js", "tuning.js"];
const MODULES: [(&str, &str); 17] = modules![
    "diagram.js",
    "level.js",
    "agent.js",
    "battle.js",
    "bodies.js",
    "camera.js",
    "dom.js",
    "labels.js",
    "main.js",
    "overlays.js",
    "renderer.js",
    "sketch.js",
    "stage.js",
    "timeline.js",
    "trace.js",
    "vector.js",
    "view.js"
];

/// Users' text is only ever inside the traces, which are packed, so none of it can be taken for markup.
fn html(traces: &[Trace]) -> String {
    let packed = traces
        .iter()
        .map(|trace| BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&trace.to_bytes(), 6)));
    assemble(&FILE_MODULES, "'none'", &Vec::from_iter(packed).join("\n"))
}

/// The page that is fed through a socket on this port.
pub(crate) fn live_html(port: u16) -> String {
    assemble(&LIVE_MODULES, &format!("ws://127.0.0.1:{port} ws://localhost:{port}"), "")
}

/// `sockets` is all that the page may connect to.
fn assemble(own_modules: &[(&str, &str)], sockets: &str, traces: &str) -> String {
    // A module at a data address has no folder, so the import map gives each one a bare name.
    let modules = own_modules.iter().chain(&MODULES).map(|(name, source)| {
        let source = BASE64_STANDARD.encode(source.replace("from \"./", "from \"page/"));
        format!("\"page/{name}\":\"data:text/javascript;base64,{source}\"")
    });
    include_str!("../page/index.html")
        .replace("/*STYLE*/", include_str!("../page/style.css"))
        .replace("/*SOCKETS*/", sockets)
        .replace("/*ENTRY*/", own_modules[0].0)
        .replace("/*MODULES*/", &Vec::from_iter(modules).join(","))
        .replace("/*TRACES*/", traces)
}

/// Shows a page in the browser, if the program was run from a terminal on a desktop.
pub(crate) fn open(page: &OsStr) {
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    if std::io::stdout().is_terminal() && (has_display || cfg!(any(windows, target_os = "macos"))) {
        // With no browser to be had, its address is still there to read.
        _ = open::that_detached(page);
    }
}

/// Writes the page, and returns a line that gives its path and size.
pub(crate) fn write(page: &Output, traces: &[Trace]) -> Outcome {
    let html = html(traces);
    page.write(html.as_bytes())?;
    let advice = "Cut it by time with --from and --to, or by agent with --only.";
    if let Some(full) = traces.iter().find(|trace| trace.is_full()) {
        let end = full.span().1;
        terminal::warn(&format!("the trace reached its limit at {end:.1} s, and the page ends there. {advice}"));
    } else if html.len() > LARGE {
        terminal::warn(&format!("the page is large. {advice}"));
    }
    Ok(format!("Wrote {}, {:.1} MB\n", shown(page.path()), html.len() as f64 / 1e6))
}

impl Cut {
    /// Refuses a name that nobody has, and times that leave nothing.
    pub(crate) fn check<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
        (first, last): (f64, f64),
    ) -> Result<(), Failure> {
        let names = Vec::from_iter(names);
        if let Some(name) = self.only.iter().find(|name| !names.contains(&name.as_str())) {
            return Err(printable(&format!("--only: nobody is called `{name}`{}", hint(name, names))).into());
        }
        if self.from > last || self.to < first || self.from > self.to {
            return Err(format!("--from and --to leave nothing of the time from {first} s to {last} s").into());
        }
        Ok(())
    }

    pub(crate) fn apply(&self, trace: &Trace) -> Result<Trace, Failure> {
        self.check(trace.names(), trace.span())?;
        Ok(trace.cut(self.from, self.to, &Vec::from_iter(self.only.iter().map(String::as_str))))
    }
}

pub(crate) fn view(args: &ViewArgs) -> Outcome {
    let path = args.html.clone().unwrap_or_else(|| args.trace.with_extension("html"));
    let page = Outputs::new([args.trace.clone()]).add(&path, "page")?;
    let trace = Trace::from_bytes(&args.trace.display().to_string(), &output::read(&args.trace)?)?;
    let part = args.cut.apply(&trace);
    // Writing a page that reaches the end of a full trace gives its own warning.
    if trace.is_full() && !part.as_ref().is_ok_and(Trace::is_full) {
        terminal::warn(&format!("the trace reached its limit at {:.1} s, and has nothing later", trace.span().1));
    }
    write(&page, &[part?])
}
