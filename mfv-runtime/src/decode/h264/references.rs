//! The marking of reference frames (H.264, 8.2.5), and the slot of the card's buffer that each is in.

use h264_reader::nal::{
    slice::{DecRefPicMarking, MemoryManagementControlOperation as Operation, SliceHeader},
    sps::SeqParameterSet,
};

use super::{
    Refusal,
    order::{self, OrderCounts},
};

/// A decoded frame that later ones may be predicted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    /// At most the stream's `max_num_ref_frames`, or 1 if that is 0.
    pub(crate) slot: usize,
    /// `frame_num`, or `LongTermFrameIdx` if it is long-term.
    pub(crate) number: u16,
    pub(crate) is_long_term: bool,
    pub(crate) order_counts: OrderCounts,
}

/// One picture's view of the buffer.
pub(super) struct Marked {
    /// As they were before the picture's own marking.
    pub(super) references: Vec<Reference>,
    pub(super) current: Reference,
    /// Whether the picture dropped every reference, and counts as frame 0 from now on.
    pub(super) has_restarted: bool,
}

#[derive(Default)]
pub(super) struct References {
    /// Oldest first.
    frames: Vec<Reference>,
    /// Of the last reference picture. `None` before the first IDR picture.
    frame_num: Option<u16>,
}

impl References {
    pub(super) fn decode(
        &mut self,
        sps: &SeqParameterSet,
        header: &SliceHeader,
        order_counts: OrderCounts,
    ) -> Result<Marked, Refusal> {
        let period = 1 << sps.log2_max_frame_num();
        let capacity = sps.max_num_ref_frames.max(1) as usize;
        if header.idr_pic_id.is_some() {
            self.frames.clear();
        } else {
            let last = self.frame_num.ok_or("does not start with an IDR picture")?;
            // The frames of a gap take places in the lists, and a card cannot be told of them.
            if u32::from(header.frame_num) != (u32::from(last) + 1) % period {
                return Err("has a gap in its frame numbers");
            }
        }
        let references = self.frames.clone();
        let mut slot = 0;
        while references.iter().any(|frame| frame.slot == slot) {
            slot += 1;
        }
        let mut current =
            Reference { slot, number: header.frame_num, is_long_term: false, order_counts };
        let mut has_restarted = false;

        match &header.dec_ref_pic_marking {
            None => return Ok(Marked { references, current, has_restarted }),
            Some(DecRefPicMarking::Idr { long_term_reference_flag, .. }) => {
                current.is_long_term = *long_term_reference_flag;
            }
            Some(DecRefPicMarking::SlidingWindow) => {
                let oldest = self.frames.iter().position(|frame| !frame.is_long_term);
                if let Some(oldest) = oldest.filter(|_| self.frames.len() >= capacity) {
                    self.frames.remove(oldest);
                }
            }
            Some(DecRefPicMarking::Adaptive(operations)) => {
                for operation in operations {
                    has_restarted |= matches!(operation, Operation::AllRefPicturesUnused);
                    self.apply(operation, header.frame_num, period, &mut current)?;
                }
            }
        }
        if self.frames.len() >= capacity {
            return Err("keeps more references than it declares");
        }
        let mut kept = current;
        if has_restarted {
            kept.order_counts = order::restarted(order_counts);
            kept.number = if kept.is_long_term { kept.number } else { 0 };
        }
        self.frames.push(kept);
        self.frame_num = Some(if has_restarted { 0 } else { header.frame_num });
        Ok(Marked { references, current, has_restarted })
    }

    fn apply(
        &mut self,
        operation: &Operation,
        frame_num: u16,
        period: u32,
        current: &mut Reference,
    ) -> Result<(), Refusal> {
        let earlier = |minus_one: u32| {
            (u32::from(frame_num).wrapping_sub(minus_one).wrapping_sub(1)) % period
        };
        match *operation {
            Operation::ShortTermUnusedForRef { difference_of_pic_nums_minus1 } => {
                self.take(false, earlier(difference_of_pic_nums_minus1));
            }
            Operation::LongTermUnusedForRef { long_term_pic_num } => {
                self.take(true, long_term_pic_num);
            }
            Operation::ShortTermUsedForLongTerm {
                difference_of_pic_nums_minus1,
                long_term_frame_idx,
            } => {
                let mut frame = (self.take(false, earlier(difference_of_pic_nums_minus1)))
                    .ok_or("keeps a reference that it has dropped")?;
                self.make_long_term(&mut frame, long_term_frame_idx)?;
                self.frames.push(frame);
            }
            Operation::MaxUsedLongTermFrameRef { max_long_term_frame_idx_plus1: end } => {
                self.frames.retain(|frame| !frame.is_long_term || u32::from(frame.number) < end);
            }
            Operation::AllRefPicturesUnused => self.frames.clear(),
            Operation::CurrentUsedForLongTerm { long_term_frame_idx } => {
                self.make_long_term(current, long_term_frame_idx)?;
            }
        }
        Ok(())
    }

    /// It replaces the frame that has this index.
    fn make_long_term(&mut self, frame: &mut Reference, index: u32) -> Result<(), Refusal> {
        if index >= 16 {
            return Err("has a long-term reference whose index is out of range");
        }
        self.take(true, index);
        frame.is_long_term = true;
        frame.number = index as u16;
        Ok(())
    }

    fn take(&mut self, is_long_term: bool, number: u32) -> Option<Reference> {
        let is_it = |frame: &Reference| {
            frame.is_long_term == is_long_term && u32::from(frame.number) == number
        };
        let at = self.frames.iter().position(is_it)?;
        Some(self.frames.remove(at))
    }
}
