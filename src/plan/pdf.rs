//! Writes sheets as the pages of a PDF, true to scale.
//!
//! The glyphs that are used go into Type 3 fonts, with the letters that they stand for. Words can then be
//! searched for in any script, whatever kind of font file their shapes came from.

use super::font::BASELINE;
use super::paper::Scale;
use super::sheet::{Color, Paint, Sheet};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::plane::Point;
use crate::files::shaping::{Fonts, Glyph, Shaper};
use pdf_writer::types::{LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr};
use rustc_hash::FxHashMap;
use rustybuzz::ttf_parser::OutlineBuilder;

const POINTS_A_MILLIMETRE: f64 = 72.0 / 25.4;
/// In points. Nothing is written farther from the page's corner, so that viewers do not overflow.
const FARTHEST: f64 = 1e6;
const GLYPHS_A_FONT: usize = 256;
/// A glyph's lengths are in this many parts of the lettering's size.
const GLYPH_UNITS: f32 = 1000.0;
/// In those parts, the box that any glyph keeps within: left, bottom, right and top.
const GLYPH_BOX: [f32; 4] = [-600.0, -400.0, 1600.0, 1100.0];
const COMPRESSION_LEVEL: u8 = 6;

/// The glyphs of the whole file, numbered as they are first used.
#[derive(Default)]
struct Glyphs {
    all: Vec<Glyph>,
    numbers: FxHashMap<Glyph, usize>,
}

impl Glyphs {
    fn number(&mut self, glyph: Glyph) -> usize {
        *self.numbers.entry(glyph).or_insert_with_key(|glyph| {
            self.all.push(glyph.clone());
            self.all.len() - 1
        })
    }
}

struct Writer {
    pdf: Pdf,
    next: Ref,
}

/// Also warns of the letters that no font has. Those show as boxes, but can be searched for.
pub fn pdf(sheets: &[Sheet], scale: Scale) -> (Vec<u8>, Option<Diagnostic>) {
    let labels = sheets.iter().flat_map(|sheet| &sheet.labels);
    let fonts = Fonts::for_letters(labels.flat_map(|label| label.text.chars()));
    let (shaper, mut glyphs) = (fonts.shaper(), Glyphs::default());
    let mut writer = Writer { pdf: Pdf::new(), next: Ref::new(1) };
    let [catalog, tree, info] = [(); 3].map(|()| writer.next.bump());
    let points = POINTS_A_MILLIMETRE / scale.millimetre();
    let contents: Vec<Ref> = (sheets.iter())
        .map(|sheet| writer.stream(&content(sheet, points, &shaper, &mut glyphs).finish()))
        .collect();
    let typefaces: Vec<Ref> =
        glyphs.all.chunks(GLYPHS_A_FONT).map(|glyphs| writer.font(glyphs, &shaper)).collect();
    let pages: Vec<Ref> = sheets.iter().map(|_| writer.next.bump()).collect();
    for ((sheet, &id), contents) in sheets.iter().zip(&pages).zip(contents) {
        let (mut page, size) = (writer.pdf.page(id), sheet.page.size() * points);
        page.parent(tree).contents(contents);
        page.media_box(Rect::new(0.0, 0.0, size.x as f32, size.y as f32));
        let mut resources = page.resources();
        let mut named = resources.fonts();
        for (index, &font) in typefaces.iter().enumerate() {
            named.pair(Name(format!("F{index}").as_bytes()), font);
        }
    }
    writer.pdf.pages(tree).count(pages.len() as i32).kids(pages);
    // A viewer that shrinks the page to its printer's margins would spoil the scale.
    (writer.pdf.catalog(catalog).pages(tree).viewer_preferences())
        .pair(Name(b"PrintScaling"), Name(b"None"));
    writer.pdf.document_info(info).producer(TextStr("worldwalk"));
    let warning = (!fonts.missing.is_empty()).then(|| {
        let problem =
            format!("no font has {}, so boxes stand in", quoted(String::from_iter(&fonts.missing)));
        Diagnostic::warning("missing-letters", problem).advise("install a font that has them")
    });
    (writer.pdf.finish(), warning)
}

fn shares(color: Color) -> [f32; 3] {
    color.map(|level| f32::from(level) / f32::from(u8::MAX))
}

/// Draws one page, on which a unit of the world is this many points long.
fn content(sheet: &Sheet, points: f64, shaper: &Shaper, glyphs: &mut Glyphs) -> Content {
    let place = |at: Point| {
        [at.x - sheet.page.min.x, sheet.page.max.y - at.y]
            .map(|length| (length * points).clamp(-FARTHEST, FARTHEST) as f32)
    };
    let trace = |page: &mut Content, path: &[Point]| {
        for (index, [x, y]) in path.iter().copied().map(place).enumerate() {
            if index == 0 {
                page.move_to(x, y)
            } else {
                page.line_to(x, y)
            };
        }
    };
    let mut page = Content::new();
    page.set_line_cap(LineCapStyle::RoundCap).set_line_join(LineJoinStyle::RoundJoin);
    for layer in sheet.layers.iter().filter(|layer| !layer.paths.is_empty()) {
        page.save_state();
        if layer.is_cropped {
            trace(&mut page, &sheet.shown.corners());
            page.close_path().clip_nonzero().end_path();
        }
        match layer.paint {
            Paint::Fill(color) => {
                let [r, g, b] = shares(color);
                page.set_fill_rgb(r, g, b);
                for path in layer.paths.iter().filter(|path| !path.is_empty()) {
                    trace(&mut page, path);
                    page.close_path();
                }
                page.fill_nonzero();
            }
            Paint::Stroke(color, width) => {
                let [r, g, b] = shares(color);
                page.set_stroke_rgb(r, g, b).set_line_width((width * points) as f32);
                layer.paths.iter().for_each(|path| trace(&mut page, path));
                page.stroke();
            }
        }
        page.restore_state();
    }
    for label in &sheet.labels {
        let (line, size) = (shaper.line(&label.text), (label.size * points) as f32);
        let ([x, y], [r, g, b]) = (place(label.centre), shares(label.color));
        let [cos, sin] = if label.is_turned { [0.0, 1.0] } else { [1.0, 0.0] };
        let mut font = None;
        page.set_fill_rgb(r, g, b).begin_text();
        for (glyph, [along, up]) in line.glyphs {
            let number = glyphs.number(glyph);
            if font.replace(number / GLYPHS_A_FONT) != font {
                page.set_font(Name(format!("F{}", number / GLYPHS_A_FONT).as_bytes()), size);
            }
            let (along, up) = ((along - line.width / 2.0) * size, (up - BASELINE as f32) * size);
            let (x, y) = (x + along * cos - up * sin, y + along * sin + up * cos);
            page.set_text_matrix([cos, sin, -sin, cos, x, y]);
            page.show(Str(&[(number % GLYPHS_A_FONT) as u8]));
        }
        page.end_text();
    }
    page
}

impl Writer {
    fn stream(&mut self, bytes: &[u8]) -> Ref {
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, COMPRESSION_LEVEL);
        let id = self.next.bump();
        self.pdf.stream(id, &packed).filter(Filter::FlateDecode);
        id
    }

    fn font(&mut self, glyphs: &[Glyph], shaper: &Shaper) -> Ref {
        let system = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"UCS"), supplement: 0 };
        let mut letters = UnicodeCmap::<u8>::new(Name(b"Letters"), system);
        let ([left, bottom, right, top], mut shapes) = (GLYPH_BOX, Vec::new());
        for (code, glyph) in (0..=u8::MAX).zip(glyphs) {
            letters.pair_with_multiple(code, glyph.text.chars());
            let scale = GLYPH_UNITS * shaper.unit_of(glyph);
            let mut pen = Pen { content: Content::new(), scale, at: [0.0; 2] };
            pen.content.start_shape_glyph(glyph.width as f32, left, bottom, right, top);
            if shaper.trace(glyph, &mut pen) {
                pen.content.fill_nonzero();
            }
            shapes.push((format!("g{code}"), self.stream(&pen.content.finish())));
        }
        let (letters, id) = (self.stream(&letters.finish()), self.next.bump());
        let (mut font, unit) = (self.pdf.type3_font(id), GLYPH_UNITS.recip());
        font.bbox(Rect::new(left, bottom, right, top)).matrix([unit, 0.0, 0.0, unit, 0.0, 0.0]);
        font.first_char(0).last_char((glyphs.len() - 1) as u8).to_unicode(letters);
        font.widths(glyphs.iter().map(|glyph| glyph.width as f32));
        let named = || shapes.iter().map(|(name, shape)| (Name(name.as_bytes()), *shape));
        font.char_procs().pairs(named());
        font.encoding_custom().differences().consecutive(0, named().map(|(name, _)| name));
        font.finish();
        id
    }
}

/// Draws a glyph's outline.
struct Pen {
    content: Content,
    scale: f32,
    /// In the font's units.
    at: [f32; 2],
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.content.move_to(x * self.scale, y * self.scale);
        self.at = [x, y];
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.content.line_to(x * self.scale, y * self.scale);
        self.at = [x, y];
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let toward = |end: f32, control: f32| (end + 2.0 * control) / 3.0;
        let [x0, y0] = self.at;
        self.curve_to(toward(x0, x1), toward(y0, y1), toward(x, x1), toward(y, y1), x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let [a, b, c, d, e, f] = [x1, y1, x2, y2, x, y].map(|at| at * self.scale);
        self.content.cubic_to(a, b, c, d, e, f);
        self.at = [x, y];
    }

    fn close(&mut self) {
        self.content.close_path();
    }
}
