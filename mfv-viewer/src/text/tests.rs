//! These need the system to have a Chinese font and an Arabic one, which `./run test` installs.

use std::collections::HashSet;

use cosmic_text::{LayoutGlyph, fontdb::Database};

use super::*;
use crate::scene::WHITE;

const WIDE: f32 = 2000.0;

fn glyphs(text: &mut Typesetter, name: &str, width: u32, overflow: Overflow) -> Vec<LayoutGlyph> {
    let lines = text.lay_out(&Request { text: name.into(), color: WHITE, width, overflow });
    let lines = lines.expect("a font");
    lines.layout_runs().flat_map(|line| line.glyphs).filter(|it| it.w > 0.0).cloned().collect()
}

fn label(text: &mut Typesetter, name: &str) -> Rc<Label> {
    text.label(name, WHITE, WIDE, Overflow::CutEnd).expect("a font")
}

#[test]
fn each_chinese_character_is_a_glyph_of_its_own() {
    let mut text = Typesetter::with_system_fonts();
    let name = glyphs(&mut text, "爆炸特效.mfv", 2000, Overflow::CutMiddle);
    assert_eq!(name.len(), 8);
    // Glyph 0 is the box that a font shows for a character that it lacks.
    assert!(name.iter().all(|glyph| glyph.glyph_id != 0), "install fonts-wqy-microhei");

    // No font has the last, so it is that box.
    let letters = ["爆", "炸", "特", "效", "?", "\u{10fffd}"];
    let pictures = letters.map(|letter| label(&mut text, letter).rgba.clone());
    assert!(pictures.iter().all(|rgba| rgba.iter().any(|&level| level > 128)));
    assert_eq!(HashSet::from(pictures).len(), letters.len());
}

#[test]
fn arabic_is_joined_and_runs_from_the_right_before_its_extension() {
    let mut text = Typesetter::with_system_fonts();
    // One letter three times has its first, middle and last forms.
    let mut name = glyphs(&mut text, "ببب.m", 2000, Overflow::CutMiddle);
    name.sort_by(|one, other| one.x.total_cmp(&other.x));
    let mark = LEFT_TO_RIGHT_MARK.len_utf8();
    assert_eq!(Vec::from_iter(name.iter().map(|glyph| glyph.start - mark)), [4, 2, 0, 6, 7]);
    assert_eq!(HashSet::<u16>::from_iter(name[..3].iter().map(|glyph| glyph.glyph_id)).len(), 3);
}

#[test]
fn a_long_name_keeps_whole_characters_from_both_ends() {
    let mut text = Typesetter::with_system_fonts();
    let name = "爆炸特效_最终版本_第二次修改_请勿删除_0042.mfv";
    let whole = glyphs(&mut text, name, 2000, Overflow::CutMiddle);
    let whole = Vec::from_iter(whole.iter().map(|glyph| glyph.glyph_id));
    let ellipsis = glyphs(&mut text, "…", 2000, Overflow::CutEnd)[0].glyph_id;
    for width in (60..300).step_by(7) {
        let cut = glyphs(&mut text, name, width, Overflow::CutMiddle);
        let cut = Vec::from_iter(cut.iter().map(|glyph| glyph.glyph_id));
        let at = cut.iter().position(|&glyph| glyph == ellipsis).expect("an ellipsis");
        let (head, tail) = (&cut[..at], &cut[at + 1..]);
        assert!(!head.is_empty() && whole.starts_with(head), "in {width} pixels");
        assert!(!tail.is_empty() && whole.ends_with(tail), "in {width} pixels");
    }
}

#[test]
fn any_name_stays_within_its_room() {
    let mut text = Typesetter::with_system_fonts();
    let names = [
        "",
        "a_very_long_name_with_no_place_to_break_it_at_all_0042.mfv",
        "انفجار كبير جدا final 2 نسخة أخيرة.mfv",
        "e\u{301}e\u{301}e\u{301}e\u{301}e\u{301}e\u{301} שלום 爆炸 👩‍👩‍👧 \u{202e}cba",
        "line\nbreak\u{2029}שלום\u{85}\t\0",
    ];
    for name in names {
        for width in (16..200).step_by(13).map(|width| width as f32) {
            for (overflow, lines) in
                [(Overflow::CutEnd, 1.0), (Overflow::CutMiddle, 1.0), (Overflow::Wrap(3), 3.0)]
            {
                let label = text.label(name, WHITE, width, overflow).expect("a font");
                let fits = label.width <= width && label.height <= lines * LINE_HEIGHT;
                assert!(fits, "{name:?} is {} wide in {width} with {overflow:?}", label.width);
            }
        }
    }
}

#[test]
fn the_last_letter_of_a_long_line_is_whole() {
    let mut text = Typesetter::with_system_fonts();
    let ink = |label: Rc<Label>| label.rgba.iter().map(|&level| u64::from(level)).sum::<u64>();
    assert_eq!(ink(label(&mut text, &"0".repeat(200))), 200 * ink(label(&mut text, "0")));
}

#[test]
fn a_dense_screen_gets_finer_letters_and_not_larger_pixels() {
    let mut text = Typesetter::with_system_fonts();
    let small = label(&mut text, "爆");
    text.start_scene(2.0);
    let large = label(&mut text, "爆");
    // Widths are rounded up.
    assert!((large.width - 2.0 * small.width).abs() <= 1.0 && large.height == 2.0 * small.height);
    let is_solid = |pixel: &&[u8; 4]| pixel[3] > 224;
    let solid = |label: &Label| label.rgba.as_chunks().0.iter().filter(is_solid).count();
    assert!(solid(&large) > 4 * solid(&small), "{} and {}", solid(&large), solid(&small));
}

#[test]
fn a_label_is_kept_only_while_scenes_use_it() {
    let mut text = Typesetter::with_system_fonts();
    let first = label(&mut text, "paused").id;
    text.start_scene(1.0);
    assert_eq!(label(&mut text, "paused").id, first);
    text.start_scene(1.0);
    text.start_scene(1.0);
    assert_ne!(label(&mut text, "paused").id, first);
}

#[test]
fn with_no_fonts_there_are_no_labels() {
    let mut text =
        Typesetter::new(FontSystem::new_with_locale_and_db("en-US".into(), Database::new()));
    assert!(!text.has_fonts());
    assert!(text.label("paused", WHITE, WIDE, Overflow::CutEnd).is_none());
}
