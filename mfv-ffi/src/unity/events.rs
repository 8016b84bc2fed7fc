//! What Unity calls on its render thread.

use std::{
    ffi::c_void,
    sync::{Arc, Mutex, Weak},
};

use super::sys::{
    UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureBeginV2 as UPDATE_BEGINS,
    UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureEndV2 as UPDATE_ENDS,
    UnityRenderingExtTextureUpdateParamsV2 as Update,
};

use super::{
    device,
    screen::{Claim, Screen},
};
use crate::{
    boundary::{guard, handles, lock},
    output::AnyImage,
    player::Player,
    runtime::MfvRuntime,
};

static PLAYERS: Mutex<Vec<(MfvRuntime, Weak<Player>)>> = Mutex::new(Vec::new());
/// What Unity is reading, between the two halves of an update.
static UPLOADS: Mutex<Vec<Upload>> = Mutex::new(Vec::new());

enum Upload {
    Frame(Arc<dyn AnyImage>),
    /// Unity does not say what it does when given nothing.
    Clear(Vec<u8>),
}

impl Upload {
    fn pixels(&self) -> *mut c_void {
        match self {
            Self::Frame(image) => image.describe().pixels,
            Self::Clear(zeros) => zeros.as_ptr(),
        }
        .cast_mut()
        .cast()
    }
}

pub(super) fn enrol(runtime: MfvRuntime, player: &Arc<Player>) {
    let mut players = lock(&PLAYERS);
    players.retain(|(_, player)| player.strong_count() > 0);
    players.push((runtime, Arc::downgrade(player)));
}

fn each_screen(is_wanted: impl Fn(MfvRuntime) -> bool, act: impl Fn(&Screen)) {
    let players: Vec<_> = {
        let all = lock(&PLAYERS);
        all.iter().filter(|it| is_wanted(it.0)).filter_map(|it| it.1.upgrade()).collect()
    };
    for player in players {
        // One player's panic must not stop the others.
        guard(|| Screen::of(&player).map(&act));
    }
}

/// No texture of the present renderer is drawn to or offered again.
pub(super) fn abandon_textures() {
    each_screen(|_| true, Screen::abandon_texture);
}

/// # Safety
///
/// Only Unity calls it, as a render event.
pub(super) unsafe extern "system" fn on_event(event: i32, data: *mut c_void) {
    guard(|| {
        let ([render, release], handle) = (device::event_ids(), data.addr() as u32);
        if event == render {
            // SAFETY: the caller's promise.
            unsafe { device::attend() };
            each_screen(|runtime| runtime == handle, Screen::render);
        } else if event == release {
            handles::remove::<Claim>(handle)?;
        }
        Ok(())
    });
}

/// # Safety
///
/// Only Unity calls it, in a custom texture update.
pub(super) unsafe extern "system" fn on_texture_update(event: i32, data: *mut c_void) {
    guard(|| {
        let begins = event == UPDATE_BEGINS as i32;
        if data.is_null() || !(begins || event == UPDATE_ENDS as i32) {
            return Ok(());
        }
        // SAFETY: these two events carry this struct.
        let update = unsafe { &mut *data.cast::<Update>() };
        if begins {
            let player = handles::get::<Player>(update.userData).ok().filter(|_| update.bpp == 4);
            let screen = player.as_deref().and_then(|it| Screen::of(it).ok());
            let image = screen.and_then(|it| it.pixels(update.width, update.height));
            let length = update.width as usize * update.height as usize * update.bpp as usize;
            let upload = image.map_or_else(|| Upload::Clear(vec![0; length]), Upload::Frame);
            update.texData = upload.pixels();
            lock(&UPLOADS).push(upload);
        } else {
            let mut uploads = lock(&UPLOADS);
            if let Some(at) = uploads.iter().position(|it| it.pixels() == update.texData) {
                uploads.swap_remove(at);
            }
        }
        Ok(())
    });
}
