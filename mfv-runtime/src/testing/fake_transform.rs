//! The strictest transform that Media Foundation's rules allow, around the portable decoder.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
};

use mfv_format::Asset;
use rust_h264::decoder as h264;

use crate::decode::{
    Backend, DecodeError, Decoder, Sent, Surface, portable,
    transform_rules::{Driven, Output, Transform},
};

#[derive(Clone, Default)]
pub(crate) struct StrictTransform {
    pub(crate) copies: Arc<AtomicU32>,
    /// Drains and flushes.
    pub(crate) restarts: Arc<AtomicU32>,
}

impl Backend for StrictTransform {
    fn name(&self) -> &'static str {
        "strict-transform"
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        Ok(Box::new(Driven::new(Opened {
            counts: self.clone(),
            inner: h264::Decoder::new(),
            kept: BTreeMap::new(),
            lag: asset.samples().reorder_depth() as usize,
            has_asked_for_input: true,
            has_changed_format: false,
            is_draining: false,
        })))
    }
}

struct Opened {
    counts: StrictTransform,
    inner: h264::Decoder,
    /// By time.
    kept: BTreeMap<i64, h264::Frame>,
    /// In low-latency mode it keeps only what reordering needs.
    lag: usize,
    has_asked_for_input: bool,
    has_changed_format: bool,
    is_draining: bool,
}

impl Transform for Opened {
    type Sample = h264::Frame;

    fn process_input(&mut self, bytes: &[u8], time: i64) -> Result<Sent, DecodeError> {
        if !std::mem::take(&mut self.has_asked_for_input) {
            return Ok(Sent::Full);
        }
        let picture = portable::decode(&mut self.inner, bytes).map_err(DecodeError::Failed)?;
        assert!(self.kept.insert(time, picture).is_none(), "a time came twice");
        Ok(Sent::Taken)
    }

    fn process_output(&mut self) -> Result<Output<h264::Frame>, DecodeError> {
        if self.kept.len() <= if self.is_draining { 0 } else { self.lag } {
            self.has_asked_for_input = true;
            return Ok(Output::NeedsInput);
        }
        if !std::mem::replace(&mut self.has_changed_format, true) {
            return Ok(Output::Nothing);
        }
        let (time, sample) = self.kept.pop_first().unwrap();
        Ok(Output::Sample { sample, time: Some(time) })
    }

    fn copy_out(&mut self, sample: h264::Frame) -> Result<Box<dyn Surface>, DecodeError> {
        self.counts.copies.fetch_add(1, SeqCst);
        Ok(Box::new(sample))
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        self.counts.restarts.fetch_add(1, SeqCst);
        self.is_draining = true;
        Ok(())
    }

    fn flush(&mut self) -> Result<(), DecodeError> {
        self.counts.restarts.fetch_add(1, SeqCst);
        self.kept.clear();
        self.inner = h264::Decoder::new();
        (self.has_asked_for_input, self.is_draining) = (true, false);
        Ok(())
    }
}
