//! A slice's reference lists, as H.264 (8.2.4) builds them and as `gpu-video` 0.4 does.

use h264_reader::nal::{
    pps::{PicParamSetId, PicParameterSet},
    slice::{
        ModificationOfPicNums as Change, NumRefIdxActive, RefPicListModifications, SliceHeader,
    },
    sps::SeqParameterSet,
};

/// A picture, by its places in decode order and in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reference {
    pub(super) number: i32,
    pub(super) order: i32,
}

type Lists = Vec<Vec<Reference>>;

pub(super) struct Slice {
    pub(super) header: SliceHeader,
    pub(super) pps: PicParamSetId,
    lengths: [usize; 2],
    /// `MaxFrameNum`.
    period: i64,
}

impl Slice {
    pub(super) fn new(header: SliceHeader, sps: &SeqParameterSet, pps: &PicParameterSet) -> Self {
        let last_indices = match header.num_ref_idx_active {
            Some(NumRefIdxActive::P { num_ref_idx_l0_active_minus1: first }) => [first, 0],
            Some(NumRefIdxActive::B {
                num_ref_idx_l0_active_minus1: first,
                num_ref_idx_l1_active_minus1: second,
            }) => [first, second],
            None => {
                [pps.num_ref_idx_l0_default_active_minus1, pps.num_ref_idx_l1_default_active_minus1]
            }
        };
        Self {
            header,
            pps: pps.pic_parameter_set_id,
            lengths: last_indices.map(|last| last as usize + 1),
            period: 1 << sps.log2_max_frame_num(),
        }
    }

    /// `None` if the slice names a picture that is not among `kept`.
    pub(super) fn lists(&self, current: Reference, kept: &[Reference]) -> Option<Lists> {
        let mut lists = self.initial_lists(current, kept);
        if let [first, second] = &mut lists[..]
            && first == second
            && second.len() > 1
        {
            second.swap(0, 1);
        }
        for ((list, changes), length) in lists.iter_mut().zip(self.changes()).zip(self.lengths) {
            list.truncate(length);
            for (at, number) in self.numbers(current, changes)?.into_iter().enumerate() {
                let named = *kept.iter().find(|kept| kept.number == number)?;
                let mut rest = list.split_off(at);
                rest.retain(|&other| other != named);
                list.push(named);
                list.append(&mut rest);
            }
            list.truncate(length);
        }
        Some(lists)
    }

    /// The library moves a picture where the standard copies it. So a list that names one picture
    /// more than once, as x264's do in fades, can lose another. Nor does it tell equal lists apart.
    pub(super) fn lists_by_library(&self, current: Reference, kept: &[Reference]) -> Option<Lists> {
        let mut lists = self.initial_lists(current, kept);
        for ((list, changes), length) in lists.iter_mut().zip(self.changes()).zip(self.lengths) {
            for (at, number) in self.numbers(current, changes)?.into_iter().enumerate() {
                let mut from = list.iter().position(|listed| listed.number == number)?;
                if at <= list.len() {
                    list.insert(at, list[from]);
                    from += usize::from(at <= from);
                }
                list.remove(from);
            }
            list.truncate(length);
        }
        Some(lists)
    }

    /// One for each list that the slice has.
    fn changes(&self) -> Vec<&[Change]> {
        match &self.header.ref_pic_list_modification {
            Some(RefPicListModifications::P { ref_pic_list_modification_l0: only }) => vec![only],
            Some(RefPicListModifications::B {
                ref_pic_list_modification_l0: first,
                ref_pic_list_modification_l1: second,
            }) => vec![first, second],
            _ => Vec::new(),
        }
    }

    /// A P-slice has the latest first. A B-slice has the nearest first: those before it and then
    /// those after it, and the other way round.
    fn initial_lists(&self, current: Reference, kept: &[Reference]) -> Lists {
        match self.changes().len() {
            0 => Vec::new(),
            1 => vec![kept.iter().copied().rev().collect()],
            _ => {
                let mut nearest = kept.to_vec();
                nearest.sort_by_key(|kept| kept.order.abs_diff(current.order));
                let (before, after): (Vec<_>, Vec<_>) =
                    nearest.into_iter().partition(|kept| kept.order < current.order);
                vec![[&before[..], &after].concat(), [after, before].concat()]
            }
        }
    }

    /// The number of the picture that each change names. `None` if one is long-term.
    fn numbers(&self, current: Reference, changes: &[Change]) -> Option<Vec<i32>> {
        let (mut numbers, mut back) = (Vec::new(), 0);
        for change in changes {
            back += match *change {
                Change::Subtract(less_one) => i64::from(less_one) + 1,
                Change::Add(less_one) => -i64::from(less_one) - 1,
                _ => return None,
            };
            numbers.push(current.number - back.rem_euclid(self.period) as i32);
        }
        Some(numbers)
    }
}
