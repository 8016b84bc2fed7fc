//! Which decoders a player tries, and in what order.

use std::sync::Arc;

use super::{Backend, LIBAVCODEC, PORTABLE, Unavailable};
use crate::DecoderChoice;

type Backends = Vec<Arc<dyn Backend>>;

/// Best first, and never empty. `paired` decode into the output's own device.
pub(crate) fn backends(choice: DecoderChoice, paired: Backends) -> Backends {
    let hardware = || paired.into_iter().chain(system_decoders());
    let only = |name| software().filter(move |backend| backend.name() == name);
    let no_software = (PORTABLE, "built without the feature `software`");
    let (found, (name, reason)): (Backends, _) = match choice {
        DecoderChoice::Auto => (hardware().chain(software()).collect(), no_software),
        DecoderChoice::Hardware => {
            (hardware().collect(), ("hardware", "this build has none for this output"))
        }
        DecoderChoice::Software => (software().collect(), no_software),
        DecoderChoice::Portable => (only(PORTABLE).collect(), no_software),
        DecoderChoice::Libavcodec => {
            (only(LIBAVCODEC).collect(), (LIBAVCODEC, "built without the feature `ffmpeg`"))
        }
        #[cfg(feature = "unstable-selftest")]
        DecoderChoice::Padded { nv12 } => return vec![Arc::new(super::padded::Padded { nv12 })],
    };
    if found.is_empty() { vec![Arc::new(Unavailable { name, reason })] } else { found }
}

/// The operating system's decoders, with pictures in ordinary memory.
fn system_decoders() -> impl Iterator<Item = Arc<dyn Backend>> {
    let built_in: [Arc<dyn Backend>; _] = [
        #[cfg(media_foundation)]
        Arc::new(super::media_foundation::Downloading::default()),
        #[cfg(video_toolbox)]
        Arc::new(super::video_toolbox::VideoToolbox::new()),
        #[cfg(mobile_decoder)]
        super::Mobile::with_planes(),
    ];
    built_in.into_iter()
}

fn software() -> impl Iterator<Item = Arc<dyn Backend>> {
    let built_in: [Arc<dyn Backend>; _] = [
        #[cfg(feature = "ffmpeg")]
        Arc::new(super::libavcodec::Libavcodec),
        #[cfg(media_foundation)]
        Arc::new(super::media_foundation::Software),
        #[cfg(feature = "software")]
        Arc::new(super::portable::Portable),
    ];
    built_in.into_iter()
}
