//! What people ask for, on the command line and in TOML files.

#[cfg(feature = "convert")]
pub mod convert;
mod document;
pub mod numbers;
mod policy;
pub mod target;
mod text;

pub use document::{Document, Table, suggestion};
pub use policy::Policy;
pub use text::{path_of, read_text};
