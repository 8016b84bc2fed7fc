//! The fakes can fail: each rule that they keep is broken here on purpose.

// It calls C.
#![allow(unsafe_code)]

use std::{panic::catch_unwind, ptr::null_mut};

use mfv_format::FrameIndex;

use super::{COMMON, willing};
use crate::{
    decode::{
        Backend,
        av_codec::AvCodec,
        buffer_queue::{Codec, Importer, SharedBuffer, System},
        media_codec::MediaCodec,
    },
    session::{Fed, Feeder},
    testing::{
        fixtures,
        mobile::{android::*, open_harmony::*, seen_by_gpu},
        world::World,
    },
};

/// What the audit at the end of each test says after `act`.
fn audit(act: impl FnOnce()) -> String {
    let world = World::default();
    COMMON.install(&world);
    act();
    let failure = catch_unwind(|| world.assert_all_freed()).expect_err("the audit passed");
    *failure.downcast().unwrap()
}

#[track_caller]
fn assert_caught(complaint: &str, act: impl FnOnce()) {
    let said = audit(act);
    assert!(said.contains(complaint), "{said}");
}

fn first_picture(backend: &dyn Backend) -> (Feeder, crate::decode::Picture) {
    let clip = fixtures::named("25-p");
    let mut feeder = Feeder::new(backend.open(&clip.asset).unwrap(), &clip.asset);
    loop {
        let fed = feeder.step(FrameIndex(0), &clip.asset, &clip.bytes, |_| false).unwrap();
        if let Fed::Picture(picture) = fed {
            return (feeder, picture);
        }
    }
}

fn rules_of_both<C: Codec>() {
    let started = || C::start(fixtures::asset("25-p"), None, None).unwrap();
    let with_window = || seen_by_gpu(System::<C>::paired_with(&willing()));
    assert_caught("leaked", || std::mem::forget(started()));
    assert_caught("leaked", || std::mem::forget(first_picture(&*with_window()).1));
    assert_caught("the output buffer is not the client's", || _ = started().release(0, false));
}

#[test]
fn android() {
    rules_of_both::<MediaCodec>();
    let avc = c"video/avc".as_ptr();
    // SAFETY: the fakes follow no handle, and the other pointers are valid.
    unsafe {
        assert_caught("leaked", || _ = AMediaFormat_new());
        assert_caught("wrong state", || {
            _ = AMediaCodec_start(AMediaCodec_createDecoderByType(avc))
        });
        assert_caught("freed twice", || {
            let codec = AMediaCodec_createDecoderByType(avc);
            [codec; 2].into_iter().for_each(|codec| _ = AMediaCodec_delete(codec));
        });
        assert_caught("before the parameter sets", || {
            let (codec, format) = (AMediaCodec_createDecoderByType(avc), AMediaFormat_new());
            AMediaFormat_setString(format, c"mime".as_ptr(), avc);
            [c"width", c"height"]
                .iter()
                .for_each(|key| AMediaFormat_setInt32(format, key.as_ptr(), 64));
            AMediaCodec_configure(codec, format, null_mut(), null_mut(), 0);
            AMediaCodec_start(codec);
            let index = AMediaCodec_dequeueInputBuffer(codec, 0) as usize;
            AMediaCodec_queueInputBuffer(codec, index, 0, 8, 0, 0);
        });
        assert_caught("freed twice", || {
            with_buffer::<MediaCodec>(|buffer| AImage_delete(buffer.handle.cast()));
        });
    }
}

#[test]
fn open_harmony() {
    rules_of_both::<AvCodec>();
    let create = || {
        // SAFETY: it is a string.
        unsafe { OH_VideoDecoder_CreateByName(c"vendor.avc".as_ptr()) }
    };
    // SAFETY: the fakes follow no handle.
    unsafe {
        assert_caught("leaked", || _ = OH_AVFormat_Create());
        assert_caught("wrong state", || _ = OH_VideoDecoder_Flush(create()));
        assert_caught("freed twice", || {
            [create(); 2].into_iter().for_each(|codec| _ = OH_VideoDecoder_Destroy(codec));
        });
        assert_caught("a dead handle", || {
            with_buffer::<AvCodec>(|buffer| {
                _ = OH_NativeWindow_NativeObjectUnreference(buffer.handle)
            });
        });
    }
}

/// Meddles with a window's buffer behind its owner's back.
fn with_buffer<C: Codec>(meddle: fn(&SharedBuffer)) {
    let importer = Importer::new(Ok(Box::new(move |buffer| {
        meddle(buffer);
        Err("it is spoiled".into())
    })));
    let clip = fixtures::named("25-p");
    let backend = seen_by_gpu(System::<C>::paired_with(&importer));
    let mut feeder = Feeder::new(backend.open(&clip.asset).unwrap(), &clip.asset);
    while feeder.step(FrameIndex(0), &clip.asset, &clip.bytes, |_| false).is_ok() {}
}
