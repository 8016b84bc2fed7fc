//! Where one file's pictures come from: the runtime for an asset, and the host for all else.

mod asset;
mod interface;

pub(crate) use asset::AssetFeed;
pub use interface::{Feed, Progress, Stage};
