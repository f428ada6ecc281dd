//! The Point Cloud Library's PCD, as text, binary or compressed.

use super::Cloud;
use crate::base::diagnostic::{Diagnostic, Result, counted, quoted};
use crate::base::limits;
use crate::base::number::{spaced_float, words};
use crate::files::source::{Opened, split_lines};
use crate::import::Context;
use crate::import::context::check_primitives;
use crate::import::guard::unreadable;
use crate::import::model::Model;
use std::collections::HashMap;
use std::path::Path;

/// The most that LZF can shrink anything: 264 bytes to 3.
const BEST_COMPRESSION: usize = 88;
const POINTS_A_REPORT: usize = 100_000;

#[derive(Clone, Copy)]
struct Field {
    kind: u8,
    size: usize,
    /// The bytes that all the field's values take.
    width: usize,
    /// Where the field begins in a point: `offset` counts bytes, and `column` counts numbers.
    offset: usize,
    column: usize,
}

struct Header<'a> {
    /// The fields by their names, in lower case.
    fields: HashMap<Vec<u8>, Field>,
    point_bytes: usize,
    columns: usize,
    points: usize,
    /// A depth camera's picture, in which NaN is the way to say that a pixel saw nothing.
    allows_gaps: bool,
    encoding: &'a [u8],
}

fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    unreadable("PCD", cause)
}

pub fn read(context: &mut Context, path: &Path, file: Opened) -> Result<Model> {
    let bytes = file.into_text().into_bytes(limits::FILE_BYTES)?;
    let (mut header, data) = read_header(&bytes)?;
    let field = |name: &str| header.fields.get(name.as_bytes()).copied();
    let [Some(x), Some(y), Some(z)] = ["x", "y", "z"].map(field) else {
        return Err(broken("it has no fields `x`, `y` and `z`"));
    };
    let (color, intensity) =
        (field("rgb").or(field("rgba")).filter(|field| field.size == 4), field("intensity"));
    let three = |names: [&str; 3]| Some([field(names[0])?, field(names[1])?, field(names[2])?]);
    let channels = three(["r", "g", "b"]).or(three(["red", "green", "blue"]));
    let held = header.points_held(data);
    if held > header.points {
        check_primitives(held as u64)?;
        context.warn_of_undercount(header.points as u64, held as u64, "point", path);
        header.points = held;
    }
    let (mut cloud, mut done) = (Cloud::new(path), 0);
    let mut add = |value: &dyn Fn(Field) -> f64, packed: &dyn Fn(Field) -> u32| {
        done += 1;
        if done % POINTS_A_REPORT == 0 {
            (context.progress)(done as f64 / header.points as f64);
        }
        let at = [x, y, z].map(value);
        if header.allows_gaps && at[0].is_nan() {
            return Ok(());
        }
        let color =
            color.map(packed).map(|bits| [16, 8, 0].map(|shift| f32::from((bits >> shift) as u8)));
        let color = color.or(channels.map(|fields| fields.map(|field| value(field) as f32)));
        cloud.add(at, color, intensity.map(|field| value(field) as f32))
    };
    let cut_short =
        || broken(format!("it holds less than its {}", counted(header.points as u64, "point")));
    if header.encoding == b"ascii" {
        let mut lines = split_lines(data).filter(|line| !line.trim_ascii().is_empty());
        for _ in 0..header.points {
            let row = words(lines.next().ok_or_else(cut_short)?)
                .map(spaced_float)
                .collect::<Result<Vec<_>>>()?;
            if row.len() != header.columns {
                let numbers = counted(row.len() as u64, "number");
                return Err(broken(format!("a point has {numbers}, not {}", header.columns)));
            }
            // Old files print the float that has the colour's bits, and new ones the bits.
            let packed = |field: Field| match row[field.column] {
                whole if whole.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(&whole) => {
                    whole as u32
                }
                float => (float as f32).to_bits(),
            };
            add(&|field| row[field.column], &packed)?;
        }
        return cloud.finish(context);
    }
    let (needed, by_field) =
        (header.points * header.point_bytes, header.encoding == b"binary_compressed");
    let unpacked = by_field.then(|| unpack(data, needed)).transpose()?;
    let data = unpacked.as_deref().unwrap_or(data).get(..needed).ok_or_else(cut_short)?;
    for point in 0..header.points {
        let bits = |field: Field| {
            let start = match by_field {
                true => field.offset * header.points + point * field.width,
                false => point * header.point_bytes + field.offset,
            };
            let mut bits = [0; 8];
            bits[..field.size].copy_from_slice(&data[start..start + field.size]);
            u64::from_le_bytes(bits)
        };
        add(&|field| field.value(bits(field)), &|field| bits(field) as u32)?;
    }
    cloud.finish(context)
}

impl Header<'_> {
    /// How many whole points follow the header. PCL pads a binary file with zeros, which are none.
    fn points_held(&self, data: &[u8]) -> usize {
        let point_bytes = self.point_bytes.max(1);
        match self.encoding {
            b"ascii" => {
                split_lines(data).filter(|line| line.iter().any(u8::is_ascii_graphic)).count()
            }
            b"binary" => {
                let used = data.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
                used.div_ceil(point_bytes).min(data.len() / point_bytes)
            }
            _ => {
                let unpacked = data.get(4..).and_then(|rest| rest.first_chunk());
                unpacked.map_or(0, |size| u32::from_le_bytes(*size) as usize / point_bytes)
            }
        }
    }
}

impl Field {
    fn value(self, bits: u64) -> f64 {
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (b'F', 4) => f32::from_bits(bits as u32).into(),
            (b'F', _) => f64::from_bits(bits),
            (b'I', _) => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }
}

fn unpack(data: &[u8], needed: usize) -> Result<Vec<u8>> {
    let packed = data
        .split_first_chunk::<8>()
        .and_then(|(sizes, rest)| rest.get(..u32::from_le_bytes(*sizes.first_chunk()?) as usize));
    let packed = packed.filter(|packed| needed <= BEST_COMPRESSION * packed.len());
    lzf::decompress(packed.ok_or_else(|| broken("its points are cut short"))?, needed)
        .map_err(broken)
}

/// Returns the header and the data that follows it.
fn read_header(mut bytes: &[u8]) -> Result<(Header<'_>, &[u8])> {
    const MOST_VALUES_A_FIELD: usize = 1 << 16;
    let mut lines: HashMap<Vec<u8>, Vec<&[u8]>> = HashMap::new();
    while !lines.contains_key(&b"DATA"[..]) {
        let end = memchr::memchr(b'\n', bytes).filter(|&end| end <= limits::TEXT_LINE_BYTES);
        let (line, rest) = bytes.split_at(end.ok_or_else(|| broken("it has no `DATA` line"))? + 1);
        let mut words = words(line);
        lines.extend(words.next().map(|keyword| (keyword.to_ascii_uppercase(), words.collect())));
        bytes = rest;
    }
    let list = |keyword: &str| lines.get(keyword.as_bytes()).map_or(&[][..], Vec::as_slice);
    let whole = |keyword: &str, index: usize| {
        let word = list(keyword).get(index).map(|word| String::from_utf8_lossy(word));
        word.map(|word| {
            word.parse::<usize>()
                .map_err(|_| broken(format!("its `{keyword}` is not a whole number")))
        })
        .transpose()
    };
    let (mut fields, mut point_bytes, mut columns) = (HashMap::new(), 0, 0);
    for (index, &name) in list("FIELDS").iter().enumerate() {
        let kind = list("TYPE").get(index).map_or(b'F', |word| word[0].to_ascii_uppercase());
        let (size, count) =
            (whole("SIZE", index)?.unwrap_or(4), whole("COUNT", index)?.unwrap_or(1));
        if !matches!((kind, size), (b'F', 4 | 8) | (b'I' | b'U', 1 | 2 | 4 | 8))
            || !(1..=MOST_VALUES_A_FIELD).contains(&count)
        {
            return Err(broken(format!("the field {} has no such type", quoted(name))));
        }
        let field = Field { kind, size, width: size * count, offset: point_bytes, column: columns };
        fields.insert(name.to_ascii_lowercase(), field);
        (point_bytes, columns) = (point_bytes + size * count, columns + count);
    }
    let height = whole("HEIGHT", 0)?.unwrap_or(1);
    let points =
        whole("POINTS", 0)?.or(whole("WIDTH", 0)?.map(|width| width.saturating_mul(height)));
    let points = points.ok_or_else(|| broken("it has no `POINTS` line"))?;
    check_primitives(points as u64)?;
    let encoding = list("DATA").first().copied().unwrap_or_default();
    if !matches!(encoding, b"ascii" | b"binary" | b"binary_compressed") {
        return Err(broken(format!("{} is no kind of `DATA`", quoted(encoding))));
    }
    Ok((Header { fields, point_bytes, columns, points, allows_gaps: height > 1, encoding }, bytes))
}
