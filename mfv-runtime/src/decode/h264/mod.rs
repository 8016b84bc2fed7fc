//! What a hardware decoder leaves to its caller in H.264: the parameter sets, each picture's order
//! count, and which earlier pictures are still references. Pure.
//!
//! The card reads the slice headers and builds the reference lists itself. So it is given every
//! reference, whether or not a list names it.

mod order;
mod references;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use h264_reader::{
    Context,
    nal::{
        Nal, RefNal, UnitType,
        pps::PicParameterSet,
        slice::{SliceFamily, SliceHeader},
        sps::{ChromaFormat, FrameMbsFlags, SeqParameterSet},
    },
};
use mfv_format::NalUnits;

pub(super) use self::references::Reference;
use self::{order::OrderCounter, references::References};

/// Why a stream is left to another decoder, in words that follow "the stream".
pub(super) type Refusal = &'static str;

const UNREADABLE: Refusal = "has a header that cannot be read";

/// All that the card needs to decode one frame.
pub(super) struct CodedPicture<'a> {
    pub(super) sps: &'a SeqParameterSet,
    pub(super) pps: &'a PicParameterSet,
    /// Differs from the last picture's if any parameter set has changed.
    pub(super) revision: u64,
    /// NAL units, without start codes.
    pub(super) slices: Vec<&'a [u8]>,
    pub(super) frame_num: u16,
    /// `Some` for an IDR picture.
    pub(super) idr_pic_id: Option<u16>,
    pub(super) is_intra: bool,
    pub(super) is_reference: bool,
    /// The picture itself. Its slot is none of the references'.
    pub(super) current: Reference,
    pub(super) references: Vec<Reference>,
}

/// Follows a stream from an IDR picture on. Frames that are not references may be left out.
#[derive(Default)]
pub(super) struct Parser {
    sets: Context,
    /// The bytes of each parameter set, by its NAL type and its id.
    set_bytes: HashMap<(u8, u8), Vec<u8>>,
    revision: u64,
    order: OrderCounter,
    references: References,
}

impl Parser {
    /// Reads one sample in Annex B.
    pub(super) fn read<'a>(&'a mut self, sample: &'a [u8]) -> Result<CodedPicture<'a>, Refusal> {
        let mut units = Vec::new();
        for unit in NalUnits::annex_b(sample).whole() {
            // Zeros at its end belong to the next start code.
            let unit = &unit[..=unit.iter().rposition(|&byte| byte != 0).unwrap_or(0)];
            match unit[0] & 0x1f {
                1 | 5 => units.push(unit),
                2..=4 => return Err("has partitioned data"),
                7 | 8 if units.is_empty() => self.put_parameter_set(unit)?,
                7 | 8 => return Err("has a parameter set in the middle of a picture"),
                _ => {}
            }
        }
        let Slices { first, units, sps, pps, is_intra } = Slices::read(&self.sets, &units)?;
        check_supported(sps, pps)?;

        let order_counts = self.order.count(sps, &first);
        let marked = self.references.decode(sps, &first, order_counts)?;
        if !is_intra && marked.references.is_empty() {
            return Err("predicts a picture from nothing");
        }
        if marked.has_restarted {
            self.order.restart(order_counts);
        }
        Ok(CodedPicture {
            sps,
            pps,
            revision: self.revision,
            slices: units,
            frame_num: first.frame_num,
            idr_pic_id: first.idr_pic_id.map(|id| id as u16),
            is_intra,
            is_reference: first.dec_ref_pic_marking.is_some(),
            current: marked.current,
            references: marked.references,
        })
    }

    fn put_parameter_set(&mut self, unit: &[u8]) -> Result<(), Refusal> {
        let nal = RefNal::new(unit, &[], true);
        let kind = nal.header().or(Err(UNREADABLE))?.nal_unit_type();
        let id;
        if kind == UnitType::SeqParameterSet {
            let sps = SeqParameterSet::from_bits(nal.rbsp_bits()).or(Err(UNREADABLE))?;
            id = sps.id().id();
            self.sets.put_seq_param_set(sps);
        } else {
            let pps =
                PicParameterSet::from_bits(&self.sets, nal.rbsp_bits()).or(Err(UNREADABLE))?;
            id = pps.pic_parameter_set_id.id();
            self.sets.put_pic_param_set(pps);
        }
        let earlier = self.set_bytes.insert((kind.id(), id), unit.to_vec());
        if earlier.as_deref() != Some(unit) {
            self.revision += 1;
        }
        Ok(())
    }
}

/// A picture's slices.
struct Slices<'a> {
    /// All of them agree with it on the picture's number, order and marking (7.4.3).
    first: SliceHeader,
    units: Vec<&'a [u8]>,
    sps: &'a SeqParameterSet,
    pps: &'a PicParameterSet,
    is_intra: bool,
}

impl<'a> Slices<'a> {
    fn read(sets: &'a Context, units: &[&'a [u8]]) -> Result<Self, Refusal> {
        let mut slices: Option<Self> = None;
        let mut last_start = None;
        for &unit in units {
            let nal = RefNal::new(unit, &[], true);
            let nal_header = nal.header().or(Err(UNREADABLE))?;
            let (header, sps, pps) =
                SliceHeader::from_bits(sets, &mut nal.rbsp_bits(), nal_header, None)
                    .or(Err(UNREADABLE))?;
            // A second copy of a slice, for a decoder that has lost the first.
            if header.redundant_pic_cnt.is_some_and(|count| count > 0) {
                continue;
            }
            let start = header.first_mb_in_slice;
            if last_start.map_or(start != 0, |last| start <= last) {
                return Err("has slices out of order");
            }
            if start >= sps.pic_size_in_map_units() {
                return Err("has a slice outside its picture");
            }
            last_start = Some(start);
            let is_intra = match header.slice_type.family {
                SliceFamily::I => true,
                SliceFamily::P | SliceFamily::B => false,
                SliceFamily::SP | SliceFamily::SI => return Err("has switching slices"),
            };
            let slices =
                slices.get_or_insert(Self { first: header, units: Vec::new(), sps, pps, is_intra });
            // Vulkan names one PPS for a whole picture.
            if pps.pic_parameter_set_id != slices.pps.pic_parameter_set_id {
                return Err("has a picture whose slices have different parameter sets");
            }
            slices.units.push(unit);
            slices.is_intra &= is_intra;
        }
        slices.ok_or("has a sample with no picture")
    }
}

/// What passes is a progressive stream that a decoder of the High profile takes.
fn check_supported(sps: &SeqParameterSet, pps: &PicParameterSet) -> Result<(), Refusal> {
    let chroma = &sps.chroma_info;
    if chroma.chroma_format != ChromaFormat::YUV420
        || chroma.bit_depth_luma_minus8 != 0
        || chroma.bit_depth_chroma_minus8 != 0
        || chroma.qpprime_y_zero_transform_bypass_flag
        || sps.frame_mbs_flags != FrameMbsFlags::Frames
    {
        return Err("is not progressive 8-bit 4:2:0");
    }
    if pps.slice_groups.is_some() {
        return Err("has slice groups");
    }
    Ok(())
}
