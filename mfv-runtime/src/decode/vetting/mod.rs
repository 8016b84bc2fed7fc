//! Which streams `gpu-video` 0.4 decodes wrongly. It reports no error for any of them.
//!
//! A Vulkan driver reads the slice headers itself, and builds their reference lists from the
//! pictures that it is given. The library gives it only those in its own version of the last
//! slice's lists. So each sample is vetted just before it is decoded: the lists that come of those
//! pictures must be the ones that the standard asks for. This needs no graphics card.

mod lists;
#[cfg(test)]
mod tests;

use h264_reader::{
    Context,
    annexb::AnnexBReader,
    nal::{
        Nal, RefNal, UnitType,
        pps::PicParameterSet,
        slice::{
            DecRefPicMarking, MemoryManagementControlOperation as Operation, PicOrderCountLsb,
            SliceHeader,
        },
        sps::{PicOrderCntType, SeqParameterSet},
    },
    push::NalInterest,
};
use mfv_format::Stream;

use self::lists::{Reference, Slice};
use super::bitstream;

/// What is wrong, in words that follow "gpu-video".
type Verdict<T = ()> = Result<T, &'static str>;

const UNREADABLE: &str = "cannot read its headers";
const LONG_TERM: &str = "misnumbers long-term reference pictures";
const LOSES_A_REFERENCE: &str = "would lose a reference picture";

/// The library makes its pictures of the cropped size. NVIDIA's driver rounds that up to whole
/// macroblocks, and Mesa's leaves a green bar.
pub(crate) fn vet_crop(stream: &Stream, driver_rounds_up: bool) -> Verdict {
    let (size, coded) = (stream.size(), stream.coded_size());
    let most_cropped = (coded.width - size.width).max(coded.height - size.height);
    if bitstream::crop_origin(stream) != [0; 2] {
        Err("cannot crop at the left or the top")
    } else if most_cropped >= 16 {
        Err("cannot crop whole macroblocks")
    } else if most_cropped > 0 && !driver_rounds_up {
        Err("needs sides that are multiples of 16 on this card")
    } else {
        Ok(())
    }
}

/// Follows the samples that one decoder is sent.
#[derive(Default)]
pub(crate) struct Vetter {
    sets: Context,
    /// The reference pictures, oldest first.
    kept: Vec<Reference>,
    last_reference_number: i32,
    /// The standard counts on from the last reference picture, and the library from the last of any.
    last_reference_order: i32,
    last_order: i32,
}

impl Vetter {
    /// Takes the next sample, with start codes. After a refusal it is of no more use.
    pub(crate) fn vet(&mut self, sample: &[u8]) -> Verdict {
        let slices = self.read(sample)?;
        let Some(last) = slices.last() else { return Ok(()) };
        let pps = self.sets.pps_by_id(last.pps).ok_or(UNREADABLE)?;
        let sps = &self.sets.sps_by_id(pps.seq_parameter_set_id).ok_or(UNREADABLE)?.clone();
        if pps.slice_groups.is_some()
            || slices[0].header.first_mb_in_slice != 0
            || !slices.is_sorted_by(|a, b| a.header.first_mb_in_slice < b.header.first_mb_in_slice)
        {
            return Err("needs each picture's slices once and in order");
        }
        if slices.iter().any(|slice| slice.pps != last.pps) {
            return Err("takes slices with different parameter sets for different pictures");
        }
        let current = self.count(&last.header, sps)?;

        let mut given =
            last.lists_by_library(current, &self.kept).ok_or(LOSES_A_REFERENCE)?.concat();
        given = Vec::from_iter(self.kept.iter().copied().filter(|kept| given.contains(kept)));
        for slice in &slices {
            let right = slice.lists(current, &self.kept).ok_or(LOSES_A_REFERENCE)?;
            if slice.lists(current, &given) != Some(right) {
                return Err(LOSES_A_REFERENCE);
            }
        }
        self.mark(current, &last.header, sps)
    }

    /// Keeps the parameter sets, and returns the slices.
    fn read(&mut self, sample: &[u8]) -> Verdict<Vec<Slice>> {
        let (mut slices, mut is_readable) = (Vec::new(), true);
        let mut reader = AnnexBReader::accumulate(|nal: RefNal| {
            if nal.is_complete() {
                is_readable &= read_unit(&nal, &mut self.sets, &mut slices).is_some();
            }
            NalInterest::Buffer
        });
        reader.push(sample);
        reader.reset();
        if is_readable { Ok(slices) } else { Err(UNREADABLE) }
    }

    /// The picture's number and its place in display order (H.264, 7.4.3 and 8.2.1).
    fn count(&mut self, header: &SliceHeader, sps: &SeqParameterSet) -> Verdict<Reference> {
        if header.idr_pic_id.is_some() {
            self.kept.clear();
            (self.last_reference_number, self.last_reference_order, self.last_order) = (0, 0, 0);
        }
        // Unlike `frame_num`, the number never wraps.
        let since = i32::from(header.frame_num).wrapping_sub(self.last_reference_number);
        let step = since.rem_euclid(1 << sps.log2_max_frame_num());
        if step > 1 {
            return Err("does not tell the card of gaps in frame_num");
        }
        let number = self.last_reference_number + step;
        let order = match (&sps.pic_order_cnt, &header.pic_order_cnt_lsb) {
            (PicOrderCntType::TypeTwo, _) => 2 * number,
            (&PicOrderCntType::TypeZero { log2_max_pic_order_cnt_lsb_minus4: bits }, Some(low)) => {
                let (low, to_bottom) = match *low {
                    PicOrderCountLsb::Frame(low) => (low, 0),
                    PicOrderCountLsb::FieldsAbsolute {
                        pic_order_cnt_lsb,
                        delta_pic_order_cnt_bottom,
                    } => (pic_order_cnt_lsb, delta_pic_order_cnt_bottom),
                    PicOrderCountLsb::FieldsDelta(_) => return Err(UNREADABLE),
                };
                let [order, by_library] = [self.last_reference_order, self.last_order]
                    .map(|before| nearest_to(before, low as i32, 16 << bits));
                if order != by_library {
                    return Err("would miscount the order of the pictures");
                }
                self.last_order = order;
                order.saturating_add(to_bottom.min(0))
            }
            _ => return Err("lacks picture order type 1"),
        };
        if header.dec_ref_pic_marking.is_some() {
            (self.last_reference_number, self.last_reference_order) = (number, self.last_order);
        }
        Ok(Reference { number, order })
    }

    /// Which pictures are references from now on (8.2.5).
    fn mark(&mut self, current: Reference, header: &SliceHeader, sps: &SeqParameterSet) -> Verdict {
        match &header.dec_ref_pic_marking {
            None => return Ok(()),
            Some(DecRefPicMarking::Idr { long_term_reference_flag: true, .. }) => {
                return Err(LONG_TERM);
            }
            Some(DecRefPicMarking::Idr { .. }) => {}
            Some(DecRefPicMarking::SlidingWindow) => {
                if self.kept.len() >= sps.max_num_ref_frames.max(1) as usize {
                    self.kept.remove(0);
                }
            }
            Some(DecRefPicMarking::Adaptive(operations)) => {
                for operation in operations {
                    match *operation {
                        Operation::ShortTermUnusedForRef { difference_of_pic_nums_minus1: gap } => {
                            self.kept
                                .retain(|kept| current.number.abs_diff(kept.number + 1) != gap);
                        }
                        Operation::MaxUsedLongTermFrameRef { .. } => {}
                        Operation::AllRefPicturesUnused => {
                            return Err("miscounts pictures after the references are cleared");
                        }
                        _ => return Err(LONG_TERM),
                    }
                }
            }
        }
        self.kept.push(current);
        Ok(())
    }
}

fn read_unit(nal: &RefNal, sets: &mut Context, slices: &mut Vec<Slice>) -> Option<()> {
    let (header, mut bits) = (nal.header().ok()?, nal.rbsp_bits());
    match header.nal_unit_type() {
        UnitType::SeqParameterSet => sets.put_seq_param_set(SeqParameterSet::from_bits(bits).ok()?),
        UnitType::PicParameterSet => {
            sets.put_pic_param_set(PicParameterSet::from_bits(sets, bits).ok()?);
        }
        UnitType::SliceLayerWithoutPartitioningIdr
        | UnitType::SliceLayerWithoutPartitioningNonIdr => {
            let (header, sps, pps) = SliceHeader::from_bits(sets, &mut bits, header, None).ok()?;
            slices.push(Slice::new(header, sps, pps));
        }
        _ => {}
    }
    Some(())
}

/// The count with these low bits that is nearest to `before`; of two, the later (8.2.1.1).
fn nearest_to(before: i32, low: i32, period: i32) -> i32 {
    let ahead = low.wrapping_sub(before).rem_euclid(period);
    before.wrapping_add(if ahead <= period / 2 { ahead } else { ahead - period })
}
