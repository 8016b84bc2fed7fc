//! The images that a player's frames go into.
//!
//! They are Bevy's own, and not the runtime's textures, since Bevy keeps bind groups for as long as
//! an image is unchanged, while the runtime's texture goes with each close.

use std::sync::OnceLock;

use bevy::{asset::RenderAssetUsages, prelude::*};
use wgpu::{Extent3d, TextureDimension, TextureFormat, TextureUsages};

pub(crate) const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// What an image's colour means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alpha {
    Straight,
    Premultiplied,
}

impl Alpha {
    pub(crate) const BOTH: [Self; 2] = [Self::Straight, Self::Premultiplied];
}

/// One player's images, shared with the render world. Only those that are asked for exist.
#[derive(Clone, Debug, Default)]
pub(crate) struct Images([OnceLock<Handle<Image>>; 2]);

impl Images {
    pub(crate) fn get(&self, alpha: Alpha) -> Option<&Handle<Image>> {
        self.0[alpha as usize].get()
    }

    pub(crate) fn set(&mut self, alpha: Alpha, image: Handle<Image>) {
        self.0[alpha as usize] = image.into();
    }

    /// The asset itself comes once the clip's size is known. Until then Bevy draws nothing.
    #[cfg(any(feature = "sprite", feature = "pbr"))]
    pub(crate) fn reserve(&self, alpha: Alpha, assets: &Assets<Image>) -> &Handle<Image> {
        self.0[alpha as usize].get_or_init(|| assets.reserve_handle())
    }
}

pub(crate) fn is_fit(usage: TextureUsages, format: TextureFormat) -> bool {
    format == FORMAT && usage.contains(USAGE)
}

const USAGE: TextureUsages = TextureUsages::TEXTURE_BINDING
    .union(TextureUsages::RENDER_ATTACHMENT)
    .union(TextureUsages::COPY_DST)
    .union(TextureUsages::COPY_SRC);

/// A clear image with no pixels in main memory.
pub(crate) fn blank(size: UVec2) -> Image {
    let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, FORMAT, RenderAssetUsages::default());
    image.texture_descriptor.usage = USAGE;
    image
}

/// The images whose textures were replaced in this frame, and in the one before.
#[derive(Resource, Default)]
pub(crate) struct Replaced {
    pub(crate) now: Vec<AssetId<Image>>,
    pub(crate) before: Vec<AssetId<Image>>,
}

impl Replaced {
    #[cfg(any(feature = "sprite", feature = "pbr"))]
    pub(crate) fn lately(&self) -> impl Iterator<Item = &AssetId<Image>> {
        self.now.iter().chain(&self.before)
    }
}
