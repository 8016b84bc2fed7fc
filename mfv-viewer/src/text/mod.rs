//! Text in the system's fonts. Shaping, direction, fallback and glyphs are `cosmic-text`'s.

mod font;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::{collections::HashMap, rc::Rc};

use cosmic_text::{
    Buffer, Ellipsize, EllipsizeHeightLimit, FontSystem, Metrics, Shaping, SwashCache, Wrap,
};
use mfv_format::Size;

use self::font::Font;
use crate::{
    printable::printable,
    scene::{Color, Label, LabelId},
};

/// Sizes before scaling for the screen.
const LINE_HEIGHT: f32 = 16.0;
const MARGIN: f32 = 4.0;
/// Keeps a line that starts with an Arabic or Hebrew name in the order of the English around it.
const LEFT_TO_RIGHT_MARK: char = '\u{200e}';

/// What becomes of text that is too long for one line. An ellipsis marks a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Overflow {
    /// It goes on, for up to this many lines in all.
    Wrap(usize),
    CutEnd,
    /// For file names, which often differ only at the end.
    CutMiddle,
}

/// All that a label's picture depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Request {
    text: String,
    color: Color,
    width: u32,
    overflow: Overflow,
}

/// Makes labels, and keeps each for as long as every scene asks for it.
pub(crate) struct Typesetter {
    fonts: FontSystem,
    /// `None` on a machine that has no font.
    font: Option<Font>,
    glyphs: SwashCache,
    scale: f32,
    this_scene: HashMap<Request, Rc<Label>>,
    last_scene: HashMap<Request, Rc<Label>>,
    labels_made: u64,
}

impl Typesetter {
    /// This reads the name of every font that is installed.
    pub(crate) fn with_system_fonts() -> Self {
        Self::new(FontSystem::new())
    }

    fn new(mut fonts: FontSystem) -> Self {
        Self {
            font: Font::choose(&mut fonts),
            fonts,
            glyphs: SwashCache::new(),
            scale: 1.0,
            this_scene: HashMap::new(),
            last_scene: HashMap::new(),
            labels_made: 0,
        }
    }

    pub(crate) fn has_fonts(&self) -> bool {
        self.font.is_some()
    }

    /// `scale` is the number of the screen's pixels to one of the controls'.
    pub(crate) fn start_scene(&mut self, scale: f32) {
        self.last_scene = std::mem::take(&mut self.this_scene);
        if scale != self.scale {
            self.last_scene.clear();
            self.scale = scale;
        }
    }

    pub(crate) fn line_height(&self) -> f32 {
        LINE_HEIGHT * self.scale
    }

    /// Text that is at most `width` wide. `None` if there is no font, or no room for a letter.
    pub(crate) fn label(
        &mut self,
        text: &str,
        color: Color,
        width: f32,
        overflow: Overflow,
    ) -> Option<Rc<Label>> {
        if width < self.line_height() || overflow == Overflow::Wrap(0) {
            return None;
        }
        let request = Request { text: text.to_owned(), color, width: width as u32, overflow };
        let label = match self.this_scene.get(&request).or(self.last_scene.get(&request)) {
            Some(label) => label.clone(),
            None => {
                let lines = self.lay_out(&request)?;
                Rc::new(self.paint(&lines, &request))
            }
        };
        self.this_scene.insert(request, label.clone());
        Some(label)
    }

    fn lay_out(&mut self, request: &Request) -> Option<Buffer> {
        use EllipsizeHeightLimit::Lines;
        let font = self.font.as_ref()?;
        let (wrap, cut) = match request.overflow {
            Overflow::Wrap(lines) => (Wrap::WordOrGlyph, Ellipsize::End(Lines(lines))),
            Overflow::CutEnd => (Wrap::None, Ellipsize::End(Lines(1))),
            Overflow::CutMiddle => (Wrap::None, Ellipsize::Middle(Lines(1))),
        };
        let mut lines = Buffer::new_empty(Metrics::new(font.size, LINE_HEIGHT).scale(self.scale));
        lines.set_wrap(wrap);
        lines.set_ellipsize(cut);
        let text = format!("{LEFT_TO_RIGHT_MARK}{}", printable(&request.text));
        lines.set_text(&text, &font.attributes(), Shaping::Advanced, None);
        // A line that changes direction can come out wider than it was allowed to be.
        for room in (1..=request.width).rev().step_by(4) {
            lines.set_size(Some(room as f32), None);
            lines.shape_until_scroll(&mut self.fonts, false);
            if width_of(&lines) <= request.width as f32 {
                break;
            }
        }
        Some(lines)
    }

    fn paint(&mut self, lines: &Buffer, request: &Request) -> Label {
        let width = width_of(lines);
        let height = lines.layout_runs().count() as f32 * self.line_height();
        let margin = (MARGIN * self.scale).ceil();
        let size = Size::new((width + 2.0 * margin) as u32, (height + 2.0 * margin) as u32);
        let mut pixels = vec![[0; 4]; size.area() as usize];
        let [red, green, blue, _] = request.color;
        let color = cosmic_text::Color::rgb(red, green, blue);
        for line in lines.layout_runs() {
            for glyph in line.glyphs {
                // A letter is sharpest on a whole pixel, but moving Arabic's would open their joins.
                let nudge = if glyph.level.is_ltr() { glyph.x.round() - glyph.x } else { 0.0 };
                let glyph = glyph.physical((margin + nudge, margin + line.line_y.round()), 1.0);
                self.glyphs.with_pixels(&mut self.fonts, glyph.cache_key, color, |x, y, ink| {
                    if let (Ok(x), Ok(y)) = (u32::try_from(glyph.x + x), u32::try_from(glyph.y + y))
                        && x < size.width
                        && y < size.height
                    {
                        blend(&mut pixels[(y * size.width + x) as usize], ink.as_rgba());
                    }
                });
            }
        }
        self.labels_made += 1;
        let id = LabelId(self.labels_made);
        Label { id, width, height, margin, size, rgba: pixels.into_flattened() }
    }
}

/// In whole pixels.
fn width_of(lines: &Buffer) -> f32 {
    lines.layout_runs().map(|line| line.line_w).fold(0.0, f32::max).ceil()
}

/// Lays a straight colour over a premultiplied one.
fn blend(pixel: &mut Color, [red, green, blue, alpha]: [u8; 4]) {
    let alpha = u16::from(alpha);
    for (beneath, top) in pixel.iter_mut().zip([red, green, blue, 255]) {
        *beneath =
            ((u16::from(top) * alpha + u16::from(*beneath) * (255 - alpha) + 127) / 255) as u8;
    }
}
