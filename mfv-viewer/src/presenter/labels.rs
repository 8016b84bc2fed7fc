//! The textures of a scene's text.

use std::collections::HashMap;

use anyhow::Result;

use crate::scene::{Label, LabelId, Scene};

/// Leaves a texture for each label of the scene, and no others. Only new labels are uploaded.
pub(super) fn update<T>(
    textures: &mut HashMap<LabelId, T>,
    scene: &Scene,
    upload: impl Fn(&Label) -> Result<T>,
) -> Result<()> {
    textures.retain(|id, _| scene.labels.contains_key(id));
    for (id, label) in &scene.labels {
        if !textures.contains_key(id) {
            textures.insert(*id, upload(label)?);
        }
    }
    Ok(())
}
