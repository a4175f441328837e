//! Wavefront OBJ. Only vertices and faces matter, so nothing else in a file can fail it.

use earcut::Earcut;
use glam::DVec3;

use super::{Fault, Sink};
use crate::math::LARGEST;

/// How many corners one face can have. Cutting up a concave one takes time with their square.
const MAX_CORNERS: usize = 10_000;

pub(super) fn read(bytes: &[u8], sink: &mut Sink) -> Result<(), Fault> {
    let text = fireteam_kdl::decode(bytes);
    // A face may come before the vertices that it names.
    let mut vertices = Vec::new();
    statements(&text, "v", |words, _| {
        vertices.push(DVec3::new(coordinate(words.next())?, coordinate(words.next())?, coordinate(words.next())?));
        Ok(())
    })?;
    let mut corners = Vec::new();
    statements(&text, "f", |words, vertices_before| {
        corners.clear();
        for word in words.take(MAX_CORNERS + 1) {
            corners.push(corner(word, &vertices, vertices_before)?);
        }
        add_face(&corners, sink)
    })
}

/// Calls `read` with the words of each statement that starts with `keyword`, and the count of vertices before it.
fn statements(
    text: &str,
    keyword: &str,
    mut read: impl FnMut(&mut dyn Iterator<Item = &str>, usize) -> Result<(), String>,
) -> Result<(), Fault> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text.split(line_end).map(|line| line.split('#').next().unwrap_or(line).trim_end()).enumerate();
    let mut vertices = 0;
    while let Some((index, line)) = lines.next() {
        let first = line.split_ascii_whitespace().next();
        vertices += usize::from(first == Some("v"));
        if first != Some(keyword) {
            continue;
        }
        // A backslash at the end of a line carries the statement on.
        let parts = std::iter::successors(Some(line), |part| part.ends_with('\\').then(|| Some(lines.next()?.1))?);
        let mut words = parts.flat_map(|part| part.trim_end_matches('\\').split_ascii_whitespace()).skip(1);
        read(&mut words, vertices).map_err(|message| Fault { line: Some(index + 1), message })?;
    }
    Ok(())
}

fn coordinate(word: Option<&str>) -> Result<f64, String> {
    let word = word.ok_or("a vertex needs three numbers")?;
    match word.parse::<f64>() {
        Ok(number) if number.abs() <= f64::from(LARGEST) => Ok(number),
        Ok(_) => Err(format!("the coordinate `{word:.40}` is not finite and within {LARGEST}")),
        Err(_) if word.contains(',') => Err(format!("`{word:.40}` is not a number: export with decimal points")),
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
