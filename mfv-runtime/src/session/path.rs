//! What a runtime's knowledge of hardware decoders is filed under.

/// A decoder on one device and driver, with the output that its pictures go to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub(super) decoder: String,
    /// Empty if the decoder cannot say.
    pub(super) device: String,
    pub(super) output: String,
}

impl Path {
    pub(super) fn new(decoder: &str, device: &str, output: &str) -> Self {
        let [decoder, device, output] = [decoder, device, output].map(one_line);
        Self { decoder, device, output }
    }
}

/// Text that can stand between tabs in a line.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().into()
}
