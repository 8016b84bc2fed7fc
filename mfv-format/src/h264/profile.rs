use std::fmt;

/// An H.264 profile that the format allows, from the plainest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// Baseline or Constrained Baseline.
    Baseline,
    /// Main.
    Main,
    /// High.
    High,
}

/// `baseline`, `main` or `high`.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Baseline => "baseline",
            Self::Main => "main",
            Self::High => "high",
        })
    }
}
