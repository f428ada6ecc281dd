//! STL, text and binary. Its facet normals are often wrong, so faces are shaded flat without them.

use super::model::Model;
use crate::base::diagnostic::{Diagnostic, Place, Result, counted, quoted};
use crate::base::geometry::linear_color;
use crate::base::limits;
use crate::base::number::{
    begins_in_any_case as begins, model_position, spaced_float, word, words,
};
use crate::files::source::{Opened, split_lines};
use crate::import::Context;
use crate::world::polygon::add_polygon;
use crate::world::{BARE, PartKind, Tag, Vertex};
use std::path::Path;

const HEADER_BYTES: usize = 80;
const FACET_BYTES: usize = 50;
/// MeshLab imitates the header of Materialise Magics, but leaves out the alpha of its colour.
const MESHLAB_HEADER: &[u8] = b"COLOR=\x7f\x7f\x7f MATERIAL=";

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let (bytes, mut model) = (file.into_bytes(limits::FILE_BYTES)?, Model::new(path));
    if is_text(&bytes)? {
        let text = Opened::from(bytes).into_text().into_bytes(limits::FILE_BYTES)?;
        read_text(context, &text, &mut model)
    } else {
        read_binary(context, &bytes, &mut model)
    }?;
    Ok(model)
}

/// The header of a binary file may hold anything, even a byte-order mark and `solid`. But its
/// count is never all printable within the limit, and fits the file's length unless that is damaged.
fn is_text(bytes: &[u8]) -> Result<bool> {
    const HEAD_BYTES: usize = 512;
    let fits_count = sections(bytes).is_some_and(|(_, count, facets)| {
        u64::from(count) * FACET_BYTES as u64 == facets.len() as u64
    });
    let (head, _) = Opened::from(bytes[..bytes.len().min(HEAD_BYTES)].to_vec()).peek_text()?;
    let is_solid = begins(head.trim_ascii_start(), b"solid");
    Ok(is_solid && !fits_count && head.get(HEADER_BYTES + 3).is_none_or(|&byte| byte >= b'\t'))
}

/// The header, the count and the facets of a binary file.
fn sections(bytes: &[u8]) -> Option<(&[u8], u32, &[u8])> {
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES)?;
    rest.split_first_chunk().map(|(count, facets)| (header, u32::from_le_bytes(*count), facets))
}

fn cut_short(detail: &str) -> Diagnostic {
    Diagnostic::error("truncated", format!("the file is cut short: {detail}"))
        .advise("export or download it again")
}

fn read_binary(context: &mut Context, bytes: &[u8], model: &mut Model) -> Result<()> {
    let (header, count, rest) = sections(bytes).ok_or_else(|| cut_short("it has no STL header"))?;
    let held = rest.as_chunks::<FACET_BYTES>().0;
    // A program that streams its output cannot go back to fill in the count.
    let undercounted = held.len() > count as usize && rest.len().is_multiple_of(FACET_BYTES);
    if undercounted && count > 0 {
        context.warn_of_undercount(count.into(), held.len() as u64, "triangle", &model.file);
    }
    let facets = if undercounted || count == 0 { Some(held) } else { held.get(..count as usize) };
    let facets = facets.ok_or_else(|| {
        let declared = counted(count.into(), "triangle");
        cut_short(&format!("it declares {declared} and holds {}", held.len()))
    })?;
    context.spend(facets.len() as u64)?;

    let magics =
        memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk::<3>());
    let is_meshlab = header.starts_with(MESHLAB_HEADER);
    let tag = Tag { part: model.add_bare_part(false), line: 0 };
    for facet in facets {
        let bits = u16::from_le_bytes([facet[48], facet[49]]);
        let channels = |shifts: [u16; 3]| shifts.map(|shift| f32::from(bits >> shift & 31) / 31.0);
        // Materialise Magics and VisCAM disagree on both the order and the meaning of the top bit.
        // MeshLab takes the order from one and the meaning from the other.
        let color = match (magics, bits >> 15 == 1) {
            (_, has_color) if is_meshlab => has_color.then(|| channels([0, 5, 10])),
            (Some(overall), true) => Some(overall.map(|channel| f32::from(channel) / 255.0)),
            (Some(_), false) => Some(channels([0, 5, 10])),
            (None, true) => Some(channels([10, 5, 0])),
            (None, false) => None,
        };
        let color = color.map(|[r, g, b]| linear_color([r, g, b, 1.0]));
        let mut corners = [0; 3];
        for (corner, bytes) in corners.iter_mut().zip(facet[12..48].as_chunks::<12>().0) {
            let point =
                std::array::from_fn(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis]).into());
            *corner =
                model.mesh.add_vertex(&Vertex { color, ..Vertex::at(model_position(point)?) });
        }
        model.mesh.triangles.push(corners, tag);
    }
    Ok(())
}

/// What follows a line's keyword, and the keyword. A solid's name may run into it.
fn statement(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (rest, keyword) = word(line).ok()?;
    // `end loop`, `end facet` and `end solid` may each be two words.
    let ends = |block: &[u8]| {
        keyword.eq_ignore_ascii_case(b"end") && begins(rest.trim_ascii_start(), block)
    };
    Some(if ends(b"solid") || begins(keyword, b"endsolid") {
        (b"", b"endsolid")
    } else if ends(b"loop") {
        (b"", b"endloop")
    } else if ends(b"facet") {
        (b"", b"endfacet")
    } else if begins(keyword, b"solid") {
        (&line.trim_ascii_start()[b"solid".len()..], b"solid")
    } else {
        (rest, keyword)
    })
}

fn read_text(context: &mut Context, bytes: &[u8], model: &mut Model) -> Result<()> {
    let (mut tag, mut corners, mut open) = (Tag { part: 0, line: 0 }, Vec::new(), false);
    let (file, mut vertices) = (model.file.clone(), Vec::new());
    let mut read_line = |text: &[u8], line: u32| {
        let Some((rest, keyword)) = statement(text) else { return Ok(()) };
        if keyword.iter().all(|byte| matches!(byte, 0 | 0x1a)) {
            return Ok(());
        }
        let is = |name: &str| keyword.eq_ignore_ascii_case(name.as_bytes());
        if is("vertex") {
            let mut numbers = words(rest).map(spaced_float);
            let mut next =
                || numbers.next().unwrap_or_else(|| Err(cut_short("a number is missing")));
            corners.push(Vertex::at(model_position([next()?, next()?, next()?])?));
        } else if is("endloop") {
            if !context.skips_face(corners.len(), &file, tag.line) {
                vertices.clear();
                vertices.extend(corners.iter().map(|corner| model.mesh.add_vertex(corner)));
                add_polygon(&mut model.mesh, &vertices, tag)?;
                context.spend(vertices.len() as u64 - 2)?;
            }
            corners.clear();
        } else if !corners.is_empty() {
            return Err(Diagnostic::error("bad-line", "the facet above has no `endloop`"));
        } else if is("solid") {
            let name = (!rest.trim_ascii().is_empty())
                .then(|| String::from_utf8_lossy(rest.trim_ascii()).into());
            tag.part = model.mesh.add_part(PartKind::Group(line), BARE[0], true, name);
        } else if is("facet") {
            if words(rest).any(|word| word.eq_ignore_ascii_case(b"vertex")) {
                return Err(Diagnostic::error("bad-line", "each `vertex` needs a line of its own"));
            }
            tag.line = line;
        } else if !["outer", "outerloop", "endfacet", "endsolid", "color"].into_iter().any(is) {
            let problem = format!("{} is not an STL statement", quoted(keyword));
            return Err(Diagnostic::error("bad-line", problem));
        }
        open = !is("endsolid");
        Ok(())
    };
    for (text, line) in split_lines(bytes).zip(1..=u32::MAX) {
        read_line(text, line).map_err(|error: Diagnostic| error.at(Place::line(&file, line)))?;
    }
    if open { Err(cut_short("it has no `endsolid`")) } else { Ok(()) }
}
