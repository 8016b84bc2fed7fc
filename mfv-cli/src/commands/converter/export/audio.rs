//! An asset's whole sound as WAV, through the runtime's own decoder.

use std::{fs::File, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use mfv_format::Asset;
use mfv_runtime::SoundReader;

use super::folder::image_path;
use crate::{
    pipeline::publish::{Guard, Kind, Staged, first_clash, fits_wav, write_wav},
    report::Progress,
};

pub(super) struct Audio<'a> {
    path: &'a Path,
    guard: Guard,
}

impl<'a> Audio<'a> {
    /// Fails, having written nothing, if there is no sound or something is in its way.
    pub(super) fn claim(
        path: &'a Path,
        source: &Path,
        asset: &Asset,
        forces: bool,
    ) -> Result<Self> {
        let sound = asset.metadata().sound().context("it has no sound. Leave out --audio")?;
        ensure!(
            fits_wav(sound.samples().into(), sound.channels() as u16),
            "the sound is too long for a WAV file. Leave out --audio"
        );
        let guard = Guard::new([source], forces);
        guard.check(path, Kind::Sound)?;
        Ok(Self { path, guard })
    }

    pub(super) fn check_is_no_frame(&self, folder: &Path, frames: &[u32]) -> Result<()> {
        for &frame in frames {
            let image = image_path(folder, frame);
            ensure!(
                first_clash(&[self.path, &image]).is_none(),
                "the sound {} is in the way of {}. Give each its own output",
                self.path.display(),
                image.display()
            );
        }
        Ok(())
    }

    pub(super) fn stage(
        &self,
        file: &File,
        asset: &Asset,
        progress: &dyn Progress,
    ) -> Result<Staged> {
        let damaged = |error| anyhow!("{error}. Check it with `mfv validate --deep`");
        let reader = SoundReader::new(asset, file).map_err(damaged)?;
        let (sound, mut reader) =
            asset.metadata().sound().zip(reader).context("it has no sound")?;
        let staged = Staged::new(self.path, &[])?;
        write_wav(staged.file(), sound.sample_rate(), sound.channels() as u16, |sink| {
            while let Some(samples) = reader.read().map_err(damaged)? {
                sink(samples)?;
                progress.advance(0)?;
            }
            Ok(())
        })?;
        Ok(staged)
    }

    /// A file may have appeared since the claim.
    pub(super) fn check(&self) -> Result<()> {
        self.guard.check(self.path, Kind::Sound)
    }
}
