//! Which presenter draws.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
};

use anyhow::{Result, anyhow, bail};

use super::{
    cpu::CpuPresenter,
    interface::{OnlySoftware, PLATFORM_BACKENDS, Presenter, Screen, Setup},
    wgpu::WgpuPresenter,
};
use crate::{
    options::{Backend, Decoding, Options},
    report::Adapter,
};

/// Starts the back end that was named. With none named it takes the first with a graphics card,
/// then the first with a software rasteriser, and last the CPU.
pub(crate) fn start(
    options: &Options,
    warn: impl Fn(&str),
    mut open_screen: impl FnMut() -> Result<Option<Screen>>,
) -> Result<(Box<dyn Presenter>, Option<Screen>)> {
    let mut attempts = match options.backend {
        Some(named) => VecDeque::from([(named, true)]),
        None => PLATFORM_BACKENDS.iter().map(|&backend| (backend, false)).collect(),
    };
    let wants_hardware_decoding = options.decoder != Decoding::Software;
    loop {
        let (backend, takes_software) = attempts.pop_front().unwrap_or((Backend::Cpu, true));
        let screen = open_screen()?;
        let setup = Setup { screen: screen.as_ref(), wants_hardware_decoding, takes_software };
        let outcome = catch_unwind(AssertUnwindSafe(|| start_one(backend, &setup)));
        match outcome.unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
            Ok(presenter) => {
                let Adapter { name, is_software, cpu_unpacking, .. } = presenter.adapter();
                if *is_software && backend != Backend::Cpu {
                    warn(&format!(
                        "{backend} draws with {name}, a software rasteriser, so it may be slow"
                    ));
                } else if backend == Backend::Cpu && options.backend.is_none() {
                    warn("no graphics API started, so the CPU draws");
                }
                if let Some(why) = cpu_unpacking {
                    warn(&format!("{backend} draws, but the CPU unpacks the frames ({why})"));
                }
                return Ok((presenter, screen));
            }
            Err(error) if error.is::<OnlySoftware>() => attempts.push_back((backend, true)),
            Err(error) if options.backend.is_some() || backend == Backend::Cpu => bail!(
                "the {backend} back end cannot start: {error:#}. `mfv doctor` lists those that \
                 can, and without --backend each is tried"
            ),
            Err(error) => warn(&format!("the {backend} back end cannot start: {error:#}")),
        }
    }
}

fn start_one(backend: Backend, setup: &Setup) -> Result<Box<dyn Presenter>> {
    Ok(match backend {
        Backend::Cpu => Box::new(CpuPresenter::start(setup)?),
        #[cfg(windows)]
        Backend::D3d11 => Box::new(super::d3d11::D3d11Presenter::start(setup)?),
        _ if !PLATFORM_BACKENDS.contains(&backend) => bail!("this platform does not have it"),
        _ => Box::new(WgpuPresenter::start(backend, setup)?),
    })
}
