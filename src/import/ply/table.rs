//! The PLY container: a header that describes elements, and then their rows as text or binary.

use crate::base::diagnostic::{Diagnostic, Result, at_most, quoted};
use crate::base::limits;
use crate::base::number::{spaced_float, word, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &[u8]) -> Result<Self> {
        Ok(match name {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return Err(bad_header(format!("{} is not a PLY type", quoted(name)))),
        })
    }
}

pub struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub list: Option<Scalar>,
}

pub struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub fn column(element: &Element, names: &[&str], list: bool) -> Option<usize> {
    element.properties.iter().position(|property| {
        names.contains(&property.name.as_str()) && property.list.is_some() == list
    })
}

/// The columns of the first of these sets of scalars that the element has in full.
pub fn columns<const N: usize>(element: &Element, sets: &[[&str; N]]) -> Option<[usize; N]> {
    sets.iter().find_map(|set| {
        let found = set.map(|name| column(element, &[name], false));
        found.iter().all(Option::is_some).then(|| found.map(Option::unwrap_or_default))
    })
}

#[derive(Default)]
pub struct Header {
    pub elements: Vec<Element>,
    pub textures: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// One row: for each property its values, of which a scalar has one.
pub type Row = Vec<Vec<f64>>;

#[derive(Clone)]
pub struct Table<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    /// The line last read, or 0 in binary data.
    pub line: u32,
}

fn bad_header(problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-header", problem)
}

fn cut_short() -> Diagnostic {
    Diagnostic::error("truncated", "the file is cut short").advise("export or download it again")
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl<'a> Table<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, encoding: Encoding::Text, line: 0 }
    }

    fn next_line(&mut self) -> Result<&'a [u8]> {
        loop {
            let line = crate::files::source::split_lines(self.rest).next().ok_or_else(cut_short)?;
            let rest = &self.rest[line.len()..];
            self.rest = rest.strip_prefix(b"\r\n").unwrap_or(rest.get(1..).unwrap_or_default());
            self.line = self.line.saturating_add(1);
            if !line.trim_ascii().is_empty() {
                return Ok(line);
            }
        }
    }

    pub fn read_header(&mut self) -> Result<Header> {
        if !self.next_line()?.trim_ascii().eq_ignore_ascii_case(b"ply") {
            return Err(bad_header("this is not a PLY file: it does not begin with `ply`"));
        }
        let mut header = Header::default();
        loop {
            let line = self.next_line()?;
            let (name, scalar, list) = match words(line).take(6).collect::<Vec<_>>()[..] {
                [b"end_header"] => break,
                [b"format", encoding, _] => {
                    self.encoding = match encoding {
                        b"ascii" => Encoding::Text,
                        b"binary_little_endian" => Encoding::LittleEndian,
                        b"binary_big_endian" => Encoding::BigEndian,
                        _ => {
                            let problem = format!("{} is not a PLY encoding", quoted(encoding));
                            return Err(bad_header(problem));
                        }
                    };
                    continue;
                }
                [b"comment", b"TextureFile", _, ..] => {
                    let (name, _) = word(line).and_then(|(rest, _)| word(rest)).unwrap_or_default();
                    header.textures.push(name.trim_ascii().into());
                    continue;
                }
                [b"element", name, count] => {
                    let count = text(count)
                        .parse()
                        .map_err(|_| bad_header(format!("{} is not a count", quoted(count))))?;
                    let (name, properties) = (text(name), Vec::new());
                    header.elements.push(Element { name, count, properties });
                    continue;
                }
                [b"property", b"list", length, scalar, name] => {
                    (name, scalar, Some(Scalar::named(length)?))
                }
                [b"property", scalar, name] => (name, scalar, None),
                [b"format" | b"element" | b"property", ..] => {
                    return Err(bad_header("this header line is incomplete"));
                }
                _ => continue,
            };
            let element = header
                .elements
                .last_mut()
                .ok_or_else(|| bad_header("this property has no element"))?;
            let (name, scalar) = (text(name).to_lowercase(), Scalar::named(scalar)?);
            element.properties.push(Property { name, scalar, list });
        }
        self.line = if self.encoding == Encoding::Text { self.line } else { 0 };
        Ok(header)
    }

    pub fn for_each_row(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&Row, u32) -> Result<()>,
    ) -> Result<()> {
        if element.properties.is_empty() {
            return Ok(());
        } else if element.count.saturating_mul(element.properties.len() as u64)
            > self.rest.len() as u64
        {
            return Err(cut_short().advise(format!(
                "it cannot hold the {} {} rows that its header declares",
                element.count,
                quoted(&element.name)
            )));
        }
        let mut row: Row = vec![Vec::new(); element.properties.len()];
        for _ in 0..element.count {
            if self.encoding == Encoding::Text {
                let mut numbers = words(self.next_line()?).map(spaced_float);
                let mismatch = || {
                    let problem = "this row does not have the numbers that the header declares";
                    Diagnostic::error("bad-line", problem).advise("the file may be cut short")
                };
                fill(&mut row, element, |_| numbers.next().unwrap_or_else(|| Err(mismatch())))?;
                numbers.next().map_or(Ok(()), |_| Err(mismatch()))?;
            } else {
                fill(&mut row, element, |scalar| self.binary(scalar).ok_or_else(cut_short))?;
            }
            visit(&row, self.line)?;
        }
        Ok(())
    }

    /// Whether binary data goes on, past any padding, for as long as a vertex could be.
    pub fn has_more_data(&self) -> bool {
        const SHORTEST_VERTEX_BYTES: usize = 12;
        let is_padding = |byte: &u8| *byte == 0 || byte.is_ascii_whitespace();
        self.encoding != Encoding::Text
            && self.rest.len() >= SHORTEST_VERTEX_BYTES
            && !self.rest.iter().all(is_padding)
    }

    /// Rows beyond the header's count mean that the count is wrong, and what was read is too.
    pub fn finish(&mut self) -> Result<()> {
        match self.encoding == Encoding::Text
            && self.next_line().is_ok_and(|line| words(line).all(|word| spaced_float(word).is_ok()))
        {
            true => Err(bad_header("there are more rows than the header declares")
                .advise("correct its `element` counts")),
            false => Ok(()),
        }
    }

    fn binary(&mut self, scalar: Scalar) -> Option<f64> {
        Some(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.take()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.take()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.take()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.take()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.take()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.take()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.take()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.take()?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.take()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    /// The next bytes, least significant first.
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        if self.encoding == Encoding::BigEndian {
            bytes.reverse();
        }
        Some(bytes)
    }
}

fn fill(
    row: &mut Row,
    element: &Element,
    mut next: impl FnMut(Scalar) -> Result<f64>,
) -> Result<()> {
    for (values, property) in row.iter_mut().zip(&element.properties) {
        values.clear();
        let length = property.list.map_or(Ok(1.0), &mut next)?;
        at_most(length as u64, limits::MODEL_LINE_BYTES as u64, "a list is too long", |it| it)?;
        for _ in 0..length as u64 {
            values.push(next(property.scalar)?);
        }
    }
    Ok(())
}
