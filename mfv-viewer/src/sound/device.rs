//! The system's default sound output.

use std::time::Instant;

use anyhow::{Context, Result, bail};
use cpal::{
    ErrorKind, FromSample, OutputCallbackInfo, SampleFormat, SizedSample, StreamConfig,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};

use super::playout::SharedPlayout;

const NO_DEVICE: &str = "there is no sound device";

pub(super) struct Device {
    pub playout: SharedPlayout,
    stream: Option<cpal::Stream>,
}

fn find() -> Result<(cpal::Device, cpal::SupportedStreamConfig)> {
    // ALSA would print a page of its own when there is no card.
    #[cfg(target_os = "linux")]
    let _quiet = alsa::Output::local_error_handler();
    let device = cpal::default_host().default_output_device().context(NO_DEVICE)?;
    let configuration = device.default_output_config().ok().context(NO_DEVICE)?;
    Ok((device, configuration))
}

/// The name and rate of the default sound device, or why there is none.
pub fn sound_device() -> Result<String> {
    let (device, configuration) = find()?;
    Ok(format!("{}, {} Hz", device.description()?.name(), configuration.sample_rate()))
}

impl Device {
    pub fn open() -> Result<Self> {
        let (device, configuration) = find()?;
        let build = match configuration.sample_format() {
            SampleFormat::F32 => build::<f32>,
            SampleFormat::I32 => build::<i32>,
            SampleFormat::I24 => build::<cpal::I24>,
            SampleFormat::I16 => build::<i16>,
            other => bail!("the sound device wants {other} samples"),
        };
        let playout = SharedPlayout::new(configuration.sample_rate());
        let stream = build(&device, configuration.config(), playout.clone())?;
        stream.play()?;
        Ok(Self { playout, stream: Some(stream) })
    }

    /// A test takes the samples itself.
    #[cfg(test)]
    pub fn without_stream(playout: SharedPlayout) -> Self {
        Self { playout, stream: None }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.playout.lock().restart();
        self.playout.wake();
        // Closing waits for the device, which may be the very thing that has stopped.
        let stream = self.stream.take();
        drop(std::thread::Builder::new().spawn(move || drop(stream)));
    }
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    configuration: StreamConfig,
    playout: SharedPlayout,
) -> Result<cpal::Stream> {
    let (channels, for_faults) = (usize::from(configuration.channels), playout.clone());
    let mut pairs = Vec::new();
    let fill = move |output: &mut [T], info: &OutputCallbackInfo| {
        let latency =
            info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
        output.fill(T::EQUILIBRIUM);
        let instants = output.chunks_exact_mut(channels);
        pairs.resize(instants.len(), [0.0; 2]);
        playout.lock().fill(&mut pairs, Instant::now(), latency);
        for (&[left, right], instant) in pairs.iter().zip(instants) {
            let values = if channels == 1 { [left.midpoint(right); 2] } else { [left, right] };
            for (sample, value) in instant.iter_mut().zip(values) {
                *sample = T::from_sample(value.clamp(-1.0, 0.999_999));
            }
        }
        playout.wake();
    };
    let on_error = move |error: cpal::Error| {
        use ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
        if !matches!(error.kind(), Xrun | DeviceChanged | RealtimeDenied) {
            for_faults.lock().fault = Some(error.to_string());
        }
    };
    Ok(device.build_output_stream(configuration, fill, on_error, None)?)
}
