//! Each frame's work in the render world.

use std::sync::{Arc, Weak};

use bevy::{
    prelude::*,
    render::{
        render_asset::RenderAssets, render_resource::TextureView, renderer::RenderQueue,
        texture::GpuImage,
    },
};
use mfv_runtime::{
    Player,
    gpu::{GpuOutput, WgpuRenderer},
};

use super::Painter;
use crate::images::{self, Alpha, Images};

/// Oldest first, so that a player that has gone clears an image before its successor fills it.
#[derive(Resource, Default)]
pub(super) struct Screens(pub(super) Vec<Screen>);

/// A player's output, and the images that show it.
pub(super) struct Screen {
    output: GpuOutput<WgpuRenderer>,
    painter: Arc<Painter>,
    images: Arc<Images>,
    player: Weak<Player>,
    /// For each kind of alpha: the texture that holds a frame, and the frame's version.
    painted: [Option<(TextureView, u64)>; 2],
}

impl Screen {
    pub(super) fn new(
        output: GpuOutput<WgpuRenderer>,
        painter: Arc<Painter>,
        images: Arc<Images>,
        player: Weak<Player>,
    ) -> Self {
        Self { output, painter, images, player, painted: default() }
    }

    /// False once the player has gone.
    fn paint(&mut self, textures: &RenderAssets<GpuImage>) -> bool {
        let has_player = self.player.strong_count() > 0;
        let frame = self.output.render().filter(|_| has_player);
        for (alpha, painted) in Alpha::BOTH.into_iter().zip(&mut self.painted) {
            let job = frame.as_ref().and_then(|frame| {
                let (source, target) =
                    (frame.texture().view(), textures.get(self.images.get(alpha)?)?);
                let texture = &target.texture_descriptor;
                (texture.size == source.texture().size()
                    && images::is_fit(texture.usage, texture.format))
                .then_some((source, &target.texture_view, frame.version()))
            });
            // A material may still be bound to a texture that the image no longer has.
            let is_stale = |(old, _): &mut (TextureView, u64)| {
                job.is_none_or(|(_, target, _)| target.id() != old.id())
            };
            if let Some((old, _)) = painted.take_if(is_stale) {
                self.painter.clear(&old);
            }
            if let Some((source, target, version)) = job
                && painted.as_ref().is_none_or(|(_, shown)| *shown != version)
            {
                self.painter.fill(target, source, alpha);
                *painted = Some((target.clone(), version));
            }
        }
        has_player
    }
}

pub(super) fn paint(
    mut screens: ResMut<Screens>,
    textures: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    screens.0.retain_mut(|screen| screen.painter.is_on(&queue) && screen.paint(&textures));
}
