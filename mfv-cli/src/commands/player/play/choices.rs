//! The words that the command line has for the viewer's options.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Backend {
    Vulkan,
    Gl,
    D3d11,
    D3d12,
    Metal,
    Cpu,
}

impl From<Backend> for mfv_viewer::Backend {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Vulkan => Self::Vulkan,
            Backend::Gl => Self::Gl,
            Backend::D3d11 => Self::D3d11,
            Backend::D3d12 => Self::D3d12,
            Backend::Metal => Self::Metal,
            Backend::Cpu => Self::Cpu,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Decoding {
    Auto,
    Hardware,
    Software,
}

impl From<Decoding> for mfv_viewer::Decoding {
    fn from(decoding: Decoding) -> Self {
        match decoding {
            Decoding::Auto => Self::Auto,
            Decoding::Hardware => Self::Hardware,
            Decoding::Software => Self::Software,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum View {
    /// The picture over the background
    #[value(alias = "colour")]
    Color,
    /// Its alpha, as grey
    Alpha,
    /// An asset's stored picture, with colour and mask apart
    Packed,
}

impl From<View> for mfv_viewer::View {
    fn from(view: View) -> Self {
        match view {
            View::Color => Self::Color,
            View::Alpha => Self::Alpha,
            View::Packed => Self::Packed,
        }
    }
}
