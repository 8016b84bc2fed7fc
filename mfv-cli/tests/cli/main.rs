//! The `mfv` command, run as a user runs it, on inputs that the tests make themselves.

mod alpha;
mod animations;
mod build;
mod checksums;
mod color;
mod compare;
mod damage;
mod gate;
mod geometry;
mod import;
mod library;
mod manifest;
mod ninja;
mod packing;
mod presets;
mod publishing;
mod rate;
mod real_clips;
mod reports;
mod sequences;
mod sharing;
mod shown;
mod streams;
mod studio;
mod timing;
