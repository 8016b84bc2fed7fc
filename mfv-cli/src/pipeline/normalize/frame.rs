use mfv_format::Rect;

use crate::media::{Alpha, Picture, Row};

/// Equally long rows of red, green, blue and alpha.
pub type Channels<'a> = [&'a mut [f32]; 4];

/// A part of a picture, placed in a display that is otherwise clear.
pub struct Frame {
    pub picture: Picture,
    /// The part of the picture that is shown. It may be empty.
    pub window: Rect,
    /// Where the window's corner is in the display.
    pub position: (u32, u32),
    /// With [`Alpha::Opaque`], any alpha in the picture is ignored and the padding is black.
    pub alpha: Alpha,
    /// How many frames of the asset show it.
    pub repeats: u32,
}

impl Frame {
    /// Where the window is in the display.
    pub fn placement(&self) -> Rect {
        Rect { x: self.position.0, y: self.position.1, ..self.window }
    }

    /// Row `y` of `area`, a rectangle in the display.
    pub fn read<'a>(&self, area: Rect, y: u32, row: &'a mut Row) -> Channels<'a> {
        let (placed, width) = (self.placement(), area.width as usize);
        let (left, right) =
            (area.x.max(placed.x), (area.x + area.width).min(placed.x + placed.width));
        let mut start = 0;
        if left < right && (placed.y..placed.y + placed.height).contains(&(area.y + y)) {
            self.picture.read_row(area.y + y - placed.y + self.window.y, row);
            start = (left - placed.x + self.window.x) as usize;
            let (count, margin) = ((right - left) as usize, (left - area.x) as usize);
            if count < width {
                for channel in &mut row.channels {
                    channel.resize(channel.len().max(width), 0.0);
                    channel.copy_within(start..start + count, margin);
                    channel[..margin].fill(0.0);
                    channel[margin + count..width].fill(0.0);
                }
                start = 0;
            }
        } else {
            row.resize(width);
            row.channels.iter_mut().for_each(|channel| channel.fill(0.0));
        }
        let channels = row.channels.each_mut().map(|channel| &mut channel[start..start + width]);
        if self.alpha == Alpha::Opaque {
            channels[3].fill(1.0);
        }
        channels
    }
}
