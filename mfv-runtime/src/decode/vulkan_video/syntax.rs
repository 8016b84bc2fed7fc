//! H.264's syntax elements, in the structures in which Vulkan takes them.

use std::mem;

use ash::vk::native::*;
use h264_reader::nal::{
    pps::PicParameterSet,
    sps::{PicOrderCntType, ScalingLists8x8Resolved, SeqParameterSet},
};

use crate::decode::h264::{CodedPicture, Reference};

/// `level_idc` of each `StdVideoH264LevelIdc`.
const LEVELS: [u8; 19] =
    [10, 11, 12, 13, 20, 21, 22, 30, 31, 32, 40, 41, 42, 50, 51, 52, 60, 61, 62];

/// A C structure of integers and pointers.
trait Plain: Sized {
    fn zeroed() -> Self {
        // SAFETY: zero is a valid value of every field.
        unsafe { mem::zeroed() }
    }
}

impl Plain for StdVideoH264SequenceParameterSet {}
impl Plain for StdVideoH264PictureParameterSet {}
impl Plain for StdVideoH264ScalingLists {}
impl Plain for StdVideoDecodeH264PictureInfo {}
impl Plain for StdVideoDecodeH264ReferenceInfo {}

pub(super) struct ParameterSets<'a> {
    pub(super) sps: &'a SeqParameterSet,
    pub(super) pps: &'a PicParameterSet,
    /// A stream's level also counts its frame rate, which is no limit here. So a higher one is
    /// given as this, and the size is checked by itself.
    pub(super) highest_level: StdVideoH264LevelIdc,
}

impl ParameterSets<'_> {
    /// The structures point to each other's parts, so they are only lent.
    pub(super) fn with_structures<T>(
        &self,
        work: impl FnOnce(&StdVideoH264SequenceParameterSet, &StdVideoH264PictureParameterSet) -> T,
    ) -> T {
        // Every list is spelt out, so that no driver has to get the rules for missing ones right.
        let chroma = &self.sps.chroma_info;
        let of_sequence = scaling_lists(chroma.scaling_lists_4x4(), chroma.scaling_lists_8x8());
        let matrix = self.pps.extension.as_ref().and_then(|it| it.pic_scaling_matrix.as_ref());
        let of_picture = matrix.map_or(of_sequence, |matrix| {
            let large = matrix.scaling_lists_8x8(chroma).unwrap_or(chroma.scaling_lists_8x8());
            scaling_lists(matrix.scaling_lists_4x4(chroma), large)
        });

        let mut sps = self.sequence();
        sps.flags.set_seq_scaling_matrix_present_flag(chroma.scaling_matrix.is_some().into());
        sps.pScalingLists = &of_sequence;
        let mut pps = self.picture();
        let has_matrix = matrix.is_some() || chroma.scaling_matrix.is_some();
        pps.flags.set_pic_scaling_matrix_present_flag(has_matrix.into());
        pps.pScalingLists = &of_picture;
        work(&sps, &pps)
    }

    /// With no crop, since the whole coded picture is decoded, and no VUI, which no pixel depends on.
    fn sequence(&self) -> StdVideoH264SequenceParameterSet {
        let from = self.sps;
        let level = LEVELS.iter().position(|&level| level >= from.level_idc);
        let mut sps = StdVideoH264SequenceParameterSet {
            profile_idc: StdVideoH264ProfileIdc_STD_VIDEO_H264_PROFILE_IDC_HIGH,
            level_idc: (level.unwrap_or(LEVELS.len()) as u32).min(self.highest_level),
            chroma_format_idc: StdVideoH264ChromaFormatIdc_STD_VIDEO_H264_CHROMA_FORMAT_IDC_420,
            seq_parameter_set_id: from.id().id(),
            log2_max_frame_num_minus4: from.log2_max_frame_num_minus4,
            max_num_ref_frames: from.max_num_ref_frames as u8,
            pic_width_in_mbs_minus1: from.pic_width_in_mbs_minus1,
            pic_height_in_map_units_minus1: from.pic_height_in_map_units_minus1,
            ..Plain::zeroed()
        };
        sps.flags.set_frame_mbs_only_flag(1);
        sps.flags.set_direct_8x8_inference_flag(from.direct_8x8_inference_flag.into());
        match &from.pic_order_cnt {
            PicOrderCntType::TypeZero { log2_max_pic_order_cnt_lsb_minus4 } => {
                sps.log2_max_pic_order_cnt_lsb_minus4 = *log2_max_pic_order_cnt_lsb_minus4;
            }
            PicOrderCntType::TypeOne {
                delta_pic_order_always_zero_flag,
                offset_for_non_ref_pic,
                offset_for_top_to_bottom_field,
                offsets_for_ref_frame,
            } => {
                sps.pic_order_cnt_type = 1;
                let is_always_zero = *delta_pic_order_always_zero_flag;
                sps.flags.set_delta_pic_order_always_zero_flag(is_always_zero.into());
                sps.offset_for_non_ref_pic = *offset_for_non_ref_pic;
                sps.offset_for_top_to_bottom_field = *offset_for_top_to_bottom_field;
                sps.num_ref_frames_in_pic_order_cnt_cycle = offsets_for_ref_frame.len() as u8;
                sps.pOffsetForRefFrame = offsets_for_ref_frame.as_ptr();
            }
            PicOrderCntType::TypeTwo => sps.pic_order_cnt_type = 2,
        }
        sps
    }

    fn picture(&self) -> StdVideoH264PictureParameterSet {
        let from = self.pps;
        let extension = from.extension.as_ref();
        let second_offset =
            extension.map_or(from.chroma_qp_index_offset, |it| it.second_chroma_qp_index_offset);
        let mut pps = StdVideoH264PictureParameterSet {
            seq_parameter_set_id: from.seq_parameter_set_id.id(),
            pic_parameter_set_id: from.pic_parameter_set_id.id(),
            num_ref_idx_l0_default_active_minus1: from.num_ref_idx_l0_default_active_minus1 as u8,
            num_ref_idx_l1_default_active_minus1: from.num_ref_idx_l1_default_active_minus1 as u8,
            weighted_bipred_idc: from.weighted_bipred_idc.into(),
            pic_init_qp_minus26: from.pic_init_qp_minus26 as i8,
            pic_init_qs_minus26: from.pic_init_qs_minus26 as i8,
            chroma_qp_index_offset: from.chroma_qp_index_offset as i8,
            second_chroma_qp_index_offset: second_offset as i8,
            ..Plain::zeroed()
        };
        let flags = &mut pps.flags;
        let has_8x8 = extension.is_some_and(|it| it.transform_8x8_mode_flag);
        flags.set_transform_8x8_mode_flag(has_8x8.into());
        flags.set_redundant_pic_cnt_present_flag(from.redundant_pic_cnt_present_flag.into());
        flags.set_constrained_intra_pred_flag(from.constrained_intra_pred_flag.into());
        let controls_deblocking = from.deblocking_filter_control_present_flag;
        flags.set_deblocking_filter_control_present_flag(controls_deblocking.into());
        flags.set_weighted_pred_flag(from.weighted_pred_flag.into());
        let has_bottom_order = from.bottom_field_pic_order_in_frame_present_flag;
        flags.set_bottom_field_pic_order_in_frame_present_flag(has_bottom_order.into());
        flags.set_entropy_coding_mode_flag(from.entropy_coding_mode_flag.into());
        pps
    }
}

/// In zigzag order, as they are in the stream.
fn scaling_lists(small: [[u8; 16]; 6], large: ScalingLists8x8Resolved) -> StdVideoH264ScalingLists {
    let mut lists = StdVideoH264ScalingLists {
        // The six small ones, and the two large ones that 4:2:0 has.
        scaling_list_present_mask: 0xff,
        ScalingList4x4: small,
        ..Plain::zeroed()
    };
    lists.ScalingList8x8[..2].copy_from_slice(&large.as_slice()[..2]);
    lists
}

pub(super) fn picture_info(picture: &CodedPicture) -> StdVideoDecodeH264PictureInfo {
    let mut info = StdVideoDecodeH264PictureInfo {
        seq_parameter_set_id: picture.sps.id().id(),
        pic_parameter_set_id: picture.pps.pic_parameter_set_id.id(),
        frame_num: picture.frame_num,
        idr_pic_id: picture.idr_pic_id.unwrap_or(0),
        PicOrderCnt: picture.current.order_counts,
        ..Plain::zeroed()
    };
    info.flags.set_is_intra(picture.is_intra.into());
    info.flags.set_IdrPicFlag(picture.idr_pic_id.is_some().into());
    info.flags.set_is_reference(picture.is_reference.into());
    info
}

pub(super) fn reference_info(reference: &Reference) -> StdVideoDecodeH264ReferenceInfo {
    let mut info = StdVideoDecodeH264ReferenceInfo {
        FrameNum: reference.number,
        PicOrderCnt: reference.order_counts,
        ..Plain::zeroed()
    };
    info.flags.set_used_for_long_term_reference(reference.is_long_term.into());
    info
}
