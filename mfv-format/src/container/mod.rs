//! The MP4 around the stream (ISO/IEC 14496-12).

mod box_table;
mod boxes;
mod fields;
mod inject;
mod sample_index;
mod structure;
mod tables;
mod track;

pub use boxes::{BoxHeader, Boxes};
pub use inject::inject;
pub use sample_index::{Sample, SampleIndex};

use box_table::BoxTable;
pub(crate) use fields::Fields;
pub(crate) use structure::Structure;
pub(crate) use track::Track;
