use mfv_format::Asset;

use super::{Backend, DecodeError, Decoder};

/// Stands where a decoder would be, so that its absence is reported.
pub(crate) struct Unavailable {
    pub(crate) name: &'static str,
    pub(crate) reason: &'static str,
}

impl Backend for Unavailable {
    fn name(&self) -> &'static str {
        self.name
    }

    fn open(&self, _: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        Err(DecodeError::Unsupported(self.reason.into()))
    }
}
