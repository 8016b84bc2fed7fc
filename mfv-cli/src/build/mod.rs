//! A whole library from `mfv.toml`.
//!
//! A `Catalog` finds the manifest's clips and names their outputs, which needs no FFmpeg. A `Plan`
//! adds their settings. A `Builder` holds each clip against the receipts of its outputs, and makes
//! those that are stale. File times only ever save hashing.

mod absent;
#[cfg(feature = "convert")]
mod builder;
#[cfg(feature = "convert")]
mod cache;
mod catalog;
#[cfg(feature = "convert")]
mod claims;
mod contents;
#[cfg(feature = "convert")]
mod digest;
#[cfg(feature = "convert")]
mod hashes;
#[cfg(feature = "convert")]
mod index;
mod motion;
#[cfg(feature = "convert")]
mod ninja;
mod paths;
#[cfg(feature = "convert")]
mod plan;
#[cfg(feature = "convert")]
mod prune;
mod receipt;
mod search;
#[cfg(feature = "convert")]
mod store;
#[cfg(feature = "convert")]
mod watch;

pub use absent::absent_assets;
#[cfg(feature = "convert")]
pub use {
    builder::{Builder, Made, Standing},
    cache::Cache,
    index::{plan_only, save_index},
    ninja::write_ninja,
    plan::{Plan, Shard, Task},
    prune::{Leftover, Leftovers},
    receipt::Reason,
    watch::Watcher,
};
