//! Symphonia's AAC decoder.

use mfv_format::SoundTrack;
use symphonia_codec_aac::AacDecoder;
use symphonia_core::{
    audio::{Audio, GenericAudioBufferRef},
    codecs::audio::{
        AudioCodecParameters, AudioDecoder, AudioDecoderOptions, well_known::CODEC_ID_AAC,
    },
    packet::PacketRef,
    units::{Duration, Timestamp},
};

use super::decoder::{PACKET_SAMPLES, PacketDecoder};
use crate::{Error, Fallback, Result};

struct Aac(AacDecoder);

pub(crate) fn open(track: &SoundTrack) -> Result<Box<dyn PacketDecoder>> {
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(CODEC_ID_AAC).with_extra_data(track.config().into());
    match AacDecoder::try_new(&parameters, &AudioDecoderOptions::default()) {
        Ok(decoder) => Ok(Box::new(Aac(decoder))),
        Err(error) => {
            Err(Error::NoDecoder(vec![Fallback { decoder: "aac", reason: error.to_string() }]))
        }
    }
}

impl PacketDecoder for Aac {
    fn decode(&mut self, packet: &[u8], samples: &mut [f32]) -> std::result::Result<(), String> {
        let packet = PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, packet);
        let decoded = self.0.decode_ref(&packet).map_err(|error| error.to_string())?;
        let GenericAudioBufferRef::F32(decoded) = decoded else {
            return Err("it does not decode to floats".into());
        };
        for (channel, samples) in samples.chunks_mut(PACKET_SAMPLES).enumerate() {
            let plane = decoded.plane(channel).filter(|plane| plane.len() == PACKET_SAMPLES);
            samples.copy_from_slice(plane.ok_or("a channel is missing or short")?);
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.0.reset();
    }
}
