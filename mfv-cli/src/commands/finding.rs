//! What is wrong with an asset, and the way to mend it.

use std::fmt;

use mfv_format::ErrorKind;
use serde::Serialize;

pub(super) const RESTORE: &str = "Copy the file again, or convert its source again";

/// One thing that is wrong with an asset.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// Never changes.
    pub(super) code: &'static str,
    cause: String,
    fix: String,
    location: Option<String>,
    offset: Option<u64>,
}

impl Finding {
    pub(super) fn new(
        code: &'static str,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self { code, cause: cause.into(), fix: fix.into(), location: None, offset: None }
    }

    pub(super) fn lfs_pointer() -> Self {
        Self::new("lfs-pointer", "this is a Git LFS pointer, not the asset", "Run `git lfs pull`")
    }
}

impl From<mfv_format::Error> for Finding {
    fn from(error: mfv_format::Error) -> Self {
        let fix = match error.kind() {
            ErrorKind::Io => "Check the path and its permissions",
            ErrorKind::NotMp4 | ErrorKind::MissingMetadata => {
                "Make an asset with `mfv convert` or `mfv import`; renaming a file is not enough"
            }
            ErrorKind::UnsupportedVersion => "Update mfv",
            ErrorKind::BoxOverrun
            | ErrorKind::SampleOverrun
            | ErrorKind::MalformedSample
            | ErrorKind::ChecksumMismatch
            | ErrorKind::MissingChecksums => RESTORE,
            ErrorKind::ChangingParameters => "Import its source again",
            _ => "Convert its source again",
        };
        let location = error.offset().map(|_| error.location().to_owned());
        Self {
            location,
            offset: error.offset(),
            ..Self::new(error.kind().code(), error.to_string(), fix)
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.cause, self.fix)
    }
}
