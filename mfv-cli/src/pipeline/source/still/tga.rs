//! What a TGA says of its fourth byte (Truevision TGA 2.0, fields 5.6 and 24).

use std::path::Path;

use anyhow::Result;
use image::ImageFormat;
use mfv_format::ReadAt;

use super::header::{Header, image_header};
use crate::pipeline::source::{AlphaClaim, format::open};

const DESCRIPTOR_AT: u64 = 17;
const FOOTER_BYTES: usize = 26;
const SIGNATURE: &[u8] = b"TRUEVISION-XFILE.\0";
/// From the start of the extension area.
const ATTRIBUTES_TYPE_AT: u64 = 494;

pub(super) fn header(path: &Path) -> Result<Header> {
    let header = image_header(open(path)?, ImageFormat::Tga)?;
    let file = open(path)?.into_inner();
    let alpha_bits = byte_at(&file, DESCRIPTOR_AT).unwrap_or(0) & 0x0f;
    let claim = match attributes_type(&file) {
        Some(0..=2) if alpha_bits == 0 => None,
        // Writers that fill in no extension field leave a 0 here beside real alpha.
        Some(0) => Some(AlphaClaim::Spare),
        Some(1 | 2) => None,
        Some(3) => Some(AlphaClaim::Usual),
        Some(4) => Some(AlphaClaim::Premultiplied),
        _ if alpha_bits == 0 => Some(AlphaClaim::Spare),
        _ => Some(AlphaClaim::Loose),
    };
    Ok(Header { alpha: header.alpha.and(claim), ..header })
}

fn byte_at(file: &impl ReadAt, offset: u64) -> Option<u8> {
    let mut byte = [0];
    file.read_exact_at(&mut byte, offset).ok().map(|()| byte[0])
}

fn attributes_type(file: &std::fs::File) -> Option<u8> {
    let mut footer = [0; FOOTER_BYTES];
    let footer_at = file.metadata().ok()?.len().checked_sub(FOOTER_BYTES as u64)?;
    file.read_exact_at(&mut footer, footer_at).ok()?;
    let extension_at = u32::from_le_bytes(*footer.first_chunk()?);
    if !footer.ends_with(SIGNATURE) || extension_at == 0 {
        return None;
    }
    byte_at(file, u64::from(extension_at) + ATTRIBUTES_TYPE_AT)
}
