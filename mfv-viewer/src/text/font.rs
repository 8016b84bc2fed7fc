//! The font that text is set in, wherever it has the characters.

use cosmic_text::{
    Attrs, Buffer, Family, FontSystem, Metrics, Shaping,
    fontdb::{FaceInfo, Stretch, Style, Weight},
};

/// The systems' usual monospaced fonts, best first. Columns line up in them, and counters stand still.
const FAMILIES: [&str; 5] =
    ["Menlo", "Consolas", "DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono"];
/// A font's size is chosen to give it this, so that monospaced letters are whole pixels apart.
const DIGIT_WIDTH: f32 = 8.0;
const SMALLEST_SIZE: f32 = 11.0;
const LARGEST_SIZE: f32 = 15.0;

pub(super) struct Font {
    family: String,
    /// In pixels, before scaling for the screen.
    pub size: f32,
}

impl Font {
    /// The best that loads, if any does. `cosmic-text` panics if it is given text and has no font.
    pub fn choose(fonts: &mut FontSystem) -> Option<Self> {
        let mut faces = Vec::from_iter(fonts.db().faces().cloned());
        faces.sort_by_key(rank);
        let face = faces.into_iter().find(|it| fonts.get_font(it.id, Weight::NORMAL).is_some())?;
        let (family, _) = face.families.into_iter().next()?;
        let mut font = Self { family, size: 1.0 };

        let mut digit = Buffer::new_empty(Metrics::new(font.size, font.size));
        digit.set_text("0", &font.attributes(), Shaping::Advanced, None);
        digit.shape_until_scroll(fonts, false);
        let width = digit.layout_runs().next()?.line_w;
        font.size = (DIGIT_WIDTH / width).clamp(SMALLEST_SIZE, LARGEST_SIZE);
        Some(font)
    }

    pub fn attributes(&self) -> Attrs<'_> {
        Attrs::new().family(Family::Name(&self.family))
    }
}

/// The lowest is the best.
fn rank(face: &FaceInfo) -> (bool, usize, bool) {
    let is_regular =
        (face.style, face.weight, face.stretch) == (Style::Normal, Weight::NORMAL, Stretch::Normal);
    let is_of = |family: &&str| face.families.iter().any(|(name, _)| name == family);
    (!is_regular, FAMILIES.iter().position(is_of).unwrap_or(FAMILIES.len()), !face.monospaced)
}
