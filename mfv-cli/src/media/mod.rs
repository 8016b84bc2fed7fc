//! What the stages hand each other: pictures, fractions and colour tags. It imports none of them.

mod alpha;
mod canvas;
mod color;
mod curve;
mod damage;
mod fraction;
mod picture;
mod plane;
mod row;
mod video;

pub use alpha::Alpha;
pub use canvas::{Canvas, MACROBLOCK};
pub use color::{ColorTags, Matrix, Primaries, Range, Transfer, YuvCoding};
pub use curve::Curve;
pub use damage::{Damage, check_size};
pub use fraction::{Fraction, as_f64, as_fraction};
pub use picture::{Picture, Rgba16Image, upright_size};
pub use plane::Plane;
pub use row::{CLEAR, Row, SOLID, between, join_bytes, join_words, nearest, unit};
pub use video::{Component, VideoFrame, VideoPicture};
