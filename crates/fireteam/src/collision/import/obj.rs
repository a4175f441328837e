//! Wavefront OBJ. Vertices and faces are read, other surfaces are refused, and all else is skipped.

use earcut::Earcut;
use fireteam_kdl::NOT_UTF8;
use glam::DVec3;

use super::{Fault, Sink};
use crate::base::math::LARGEST;

/// How many corners one face can have. Cutting up a concave one takes time with their square.
const MAX_CORNERS: usize = 10_000;

/// The statements that are read.
#[derive(Clone, Copy, PartialEq)]
enum Statement {
    Vertex,
    Face,
}

pub(super) fn read(bytes: &[u8], sink: &mut Sink) -> Result<(), Fault> {
    let text = fireteam_kdl::decode(bytes);
    // A face may come before the vertices that it names.
    let mut vertices = Vec::new();
    statements(&text, Statement::Vertex, |words, _| {
        vertices.push(DVec3::new(coordinate(words.next())?, coordinate(words.next())?, coordinate(words.next())?));
        Ok(())
    })?;
    let mut corners = Vec::new();
    statements(&text, Statement::Face, |words, vertices_before| {
        corners.clear();
        for word in words.take(MAX_CORNERS + 1) {
            corners.push(corner(word, &vertices, vertices_before)?);
        }
        add_face(&corners, sink)
    })
}

/// Calls `read` with the words after the keyword of each `wanted` statement, and the count of vertices before it.
fn statements(
    text: &str,
    wanted: Statement,
    mut read: impl FnMut(&mut dyn Iterator<Item = &str>, usize) -> Result<(), String>,
) -> Result<(), Fault> {
    let mut lines = fireteam_kdl::lines(text).zip(1..);
    let mut vertices = 0;
    let mut parts = Vec::new();
    while let Some((line, number)) = lines.next() {
        let fault = |message| Fault { line: Some(number), message };
        let Some(keyword) = words(line).next() else { continue };
        let Some(statement) = statement(keyword).map_err(fault)? else { continue };
        vertices += usize::from(statement == Statement::Vertex);
        if statement != wanted {
            continue;
        }

        parts.clear();
        let mut next = Some(line);
        while let Some(part) = next.map(without_comment) {
            // A backslash at the end of a line carries the statement on.
            let continued = part.strip_suffix('\\');
            parts.push(continued.unwrap_or(part));
            next = continued.and_then(|_| lines.next()).map(|(line, _)| line);
        }
        let mut arguments = parts.iter().flat_map(|part| words(part)).skip(1);
        let is_garbled = || parts.iter().any(|part| part.contains(char::REPLACEMENT_CHARACTER));
        read(&mut arguments, vertices)
            .map_err(|message| fault(if is_garbled() { NOT_UTF8.into() } else { message }))?;
    }
    Ok(())
}

fn without_comment(line: &str) -> &str {
    // Old Windows programs write `1.#INF`, `-1.#IND` or, rounded, `1.#J` for numbers that are not finite.
    let is_in_number =
        |at: usize| line[..at].ends_with("1.") && line[at + 1..].starts_with(|c: char| c.is_ascii_uppercase());
    let comment = line.match_indices('#').find(|(at, _)| !is_in_number(*at));
    comment.map_or(line, |(at, _)| &line[..at]).trim_end_matches(is_space)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_space).filter(|word| !word.is_empty())
}

/// Includes the spaces with no width: one is pasted from web pages, and one is the byte-order mark of a file that has
/// been appended to another.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// What a line with this first word is, or `None` if it has nothing to do with the level's surfaces.
fn statement(keyword: &str) -> Result<Option<Statement>, String> {
    match keyword.trim_end_matches('\\') {
        "v" => Ok(Some(Statement::Vertex)),
        "f" | "fo" => Ok(Some(Statement::Face)),
        "surf" | "bsp" | "bzp" | "cdp" => {
            Err(format!("`{keyword}` is a curved surface, which is not read: export the level as polygons"))
        }
        "call" => Err("`call` includes another file, which is not followed: export the level as one file".into()),
        "<<<<<<<" => Err("this is a merge conflict that has not been resolved: export the level again".into()),
        _ if keyword.starts_with('#') => Ok(None),
        _ => {
            // Exporters add statements of their own, so only what may be a damaged vertex or face is refused.
            let letters = keyword.trim_matches(|c: char| !c.is_ascii_alphabetic());
            if !matches!(letters, "v" | "f" | "V" | "F") {
                return Ok(None);
            }
            if keyword.contains(['\0', char::REPLACEMENT_CHARACTER]) {
                return Err(NOT_UTF8.into());
            }
            Err(format!("`{keyword:.40}` is not a statement: write `{}` and a space", letters.to_lowercase()))
        }
    }
}

fn coordinate(word: Option<&str>) -> Result<f64, String> {
    let word = word.ok_or("a vertex needs three numbers")?;
    match word.parse::<f64>() {
        Ok(number) if number.abs() <= f64::from(LARGEST) => Ok(number),
        Ok(_) => Err(format!("the coordinate `{word:.40}` is not finite and within {LARGEST}")),
        Err(_) if word.contains(',') => Err(format!("`{word:.40}` is not a number: export with decimal points")),
        Err(_) if word.starts_with(['−', '–']) => Err(format!("`{word:.40}` starts with a dash: write `-`")),
        Err(_) => Err(format!("`{word:.40}` is not a finite number")),
    }
}

fn corner(word: &str, vertices: &[DVec3], before: usize) -> Result<DVec3, String> {
    let first = word.split('/').next().unwrap_or(word);
    let index: isize = first.parse().map_err(|_| format!("`{word:.40}` is not a vertex index"))?;
    let at = if index < 0 { before.checked_add_signed(index) } else { (index as usize).checked_sub(1) };
    let vertex = at.and_then(|at| vertices.get(at)).copied();
    vertex.ok_or_else(|| format!("there is no vertex with index {index}: the file has {}, from 1", vertices.len()))
}

fn add_face(corners: &[DVec3], sink: &mut Sink) -> Result<(), String> {
    let count = corners.len();
    if count > MAX_CORNERS {
        return Err(format!("this face has more than the limit of {MAX_CORNERS} corners"));
    }
    if count < 3 {
        return Err(format!("a face needs three corners or more, and this has {count}"));
    }
    let fan = (2..count).map(|at| [corners[0], corners[at - 1], corners[at]]);
    let normal: DVec3 = fan.clone().map(area).sum();
    if fan.clone().all(|triangle| area(triangle).dot(normal) >= 0.0) {
        return fan.into_iter().try_for_each(|triangle| sink.push(triangle));
    }
    // A fan would roof over the hollow of a concave face.
    let main = normal.abs().max_position();
    let mut indices: Vec<u32> = Vec::new();
    let flat = corners.iter().map(|corner| [corner[(main + 1) % 3], corner[(main + 2) % 3]]);
    Earcut::new().earcut(flat, &[], &mut indices);
    indices.as_chunks::<3>().0.iter().try_for_each(|triangle| {
        let [a, b, c] = triangle.map(|at| corners[at as usize]);
        sink.push(if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] })
    })
}

/// Twice the triangle's area, along its normal.
fn area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}
