//! What the user should hear about a clip besides the result.

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Notices {
    /// Guesses and choices that were made.
    pub notes: Vec<String>,
    /// Signs that the result may not be what was wanted.
    pub warnings: Vec<String>,
}

impl Notices {
    pub fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    #[cfg(feature = "convert")]
    pub fn append(&mut self, other: Self) {
        self.notes.extend(other.notes);
        self.warnings.extend(other.warnings);
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.warnings.push(text.into());
    }
}
