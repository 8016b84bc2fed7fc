//! Picture order counts (H.264, 8.2.1), for frames. A damaged stream may overflow them, so they wrap.

use std::num::Wrapping;

use h264_reader::nal::{
    slice::{PicOrderCountLsb, SliceHeader},
    sps::{PicOrderCntType, SeqParameterSet},
};

/// Of the top field, then the bottom one.
pub(super) type OrderCounts = [i32; 2];

type Count = Wrapping<i32>;

#[derive(Default)]
pub(super) struct OrderCounter {
    /// Of the last reference picture.
    msb: Count,
    lsb: Count,
    /// Of the last picture.
    frame_num: u16,
    frame_num_offset: Count,
}

impl OrderCounter {
    pub(super) fn count(&mut self, sps: &SeqParameterSet, header: &SliceHeader) -> OrderCounts {
        if header.idr_pic_id.is_some() {
            *self = Self::default();
        }
        if header.frame_num < self.frame_num {
            self.frame_num_offset += 1 << sps.log2_max_frame_num();
        }
        self.frame_num = header.frame_num;
        let frames = self.frame_num_offset + Wrapping(header.frame_num.into());
        let is_reference = header.dec_ref_pic_marking.is_some();
        let [first, second] = numbers_in(header).map(Wrapping);

        let (top, to_bottom) = match &sps.pic_order_cnt {
            PicOrderCntType::TypeZero { log2_max_pic_order_cnt_lsb_minus4: bits } => {
                (self.extend(first, Wrapping(16 << bits), is_reference), second)
            }
            PicOrderCntType::TypeOne {
                offset_for_non_ref_pic,
                offset_for_top_to_bottom_field,
                offsets_for_ref_frame,
                ..
            } => {
                let expected = match is_reference {
                    true => sum_of_cycles(offsets_for_ref_frame, frames),
                    false => {
                        sum_of_cycles(offsets_for_ref_frame, frames - Wrapping(1))
                            + Wrapping(*offset_for_non_ref_pic)
                    }
                };
                (expected + first, Wrapping(*offset_for_top_to_bottom_field) + second)
            }
            PicOrderCntType::TypeTwo => {
                (frames + frames - Wrapping(i32::from(!is_reference)), Wrapping(0))
            }
        };
        [top.0, (top + to_bottom).0]
    }

    /// The picture with these counts has restarted the numbering.
    pub(super) fn restart(&mut self, counts: OrderCounts) {
        *self = Self { lsb: Wrapping(restarted(counts)[0]), ..Self::default() };
    }

    /// The whole count that has these low bits, and is nearest to the last reference picture's.
    fn extend(&mut self, lsb: Count, period: Count, is_reference: bool) -> Count {
        let half = period / Wrapping(2);
        let mut msb = self.msb;
        if self.lsb - lsb >= half {
            msb += period;
        } else if lsb - self.lsb > half {
            msb -= period;
        }
        if is_reference {
            self.msb = msb;
            self.lsb = lsb;
        }
        msb + lsb
    }
}

/// What a picture's counts become once it has restarted the numbering.
pub(super) fn restarted(counts: OrderCounts) -> OrderCounts {
    counts.map(|count| count.wrapping_sub(counts[0].min(counts[1])))
}

/// For the top field, then from it to the bottom one.
fn numbers_in(header: &SliceHeader) -> [i32; 2] {
    match header.pic_order_cnt_lsb {
        Some(PicOrderCountLsb::Frame(lsb)) => [lsb as i32, 0],
        Some(PicOrderCountLsb::FieldsAbsolute {
            pic_order_cnt_lsb,
            delta_pic_order_cnt_bottom,
        }) => [pic_order_cnt_lsb as i32, delta_pic_order_cnt_bottom],
        Some(PicOrderCountLsb::FieldsDelta(deltas)) => deltas,
        None => [0, 0],
    }
}

/// The sum of the first `frames` offsets, going round and round `cycle`.
fn sum_of_cycles(cycle: &[i32], frames: Count) -> Count {
    if cycle.is_empty() || frames.0 <= 0 {
        return Wrapping(0);
    }
    let sum = |offsets: &[i32]| offsets.iter().copied().map(Wrapping).sum::<Count>();
    let length = cycle.len() as i32;
    Wrapping(frames.0 / length) * sum(cycle) + sum(&cycle[..(frames.0 % length) as usize])
}
