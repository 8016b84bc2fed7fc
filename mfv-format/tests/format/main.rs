//! The contract, tested from outside on files that are built box by box.

mod accepted;
mod builder;
mod checksums;
mod cost;
mod properties;
mod refusals;
