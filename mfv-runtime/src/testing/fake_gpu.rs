//! A GPU that finishes its commands when a test says so. Its textures hold a frame's number.

use std::{any::Any, cell::Cell, sync::Arc, time::Duration};

use mfv_format::Asset;

use super::{
    fake_decoder::{FakeSurface, Output},
    fixtures::{self, Fixture},
    numbered,
    world::World,
};
use crate::{
    Error, Result,
    decode::Surface,
    host::Presenter,
    output::{Bridge, Device, Fence},
};

pub(crate) const RENDER_GRACE: Duration = Duration::from_millis(200);
const TEXTURES: usize = 4;

pub(crate) struct FakeGpu(pub(crate) World);

fn as_fake(surface: &dyn Surface) -> Option<&FakeSurface> {
    (surface as &dyn Any).downcast_ref()
}

impl Device for FakeGpu {
    fn bridge(&self, asset: &Arc<Asset>) -> Result<Box<dyn Bridge>> {
        let mut books = self.0.books();
        books.bridges += 1;
        Ok(Box::new(FakeBridge {
            world: self.0.clone(),
            device: books.device_losses,
            clip: fixtures::holding(asset),
            textures: Default::default(),
            front: 0,
            written: 0,
            is_marked: false,
            failing: None,
        }))
    }

    fn can_read(&self, surface: &dyn Surface) -> bool {
        as_fake(surface).is_some_and(|fake| fake.output == Output::TextureSlice)
    }

    fn output_bytes(&self, asset: &Asset) -> u64 {
        TEXTURES as u64 * asset.memory(0).output
    }

    fn render_grace(&self) -> Duration {
        RENDER_GRACE
    }
}

struct FakeBridge {
    world: World,
    device: u32,
    clip: &'static Fixture,
    textures: [Texture; TEXTURES],
    front: usize,
    written: usize,
    is_marked: bool,
    /// The command that will end in an error.
    failing: Option<u64>,
}

#[derive(Default)]
struct Texture {
    number: Option<u32>,
    /// The last GPU command that touches it.
    used_until: Cell<u64>,
}

impl FakeBridge {
    fn submit(&self) -> u64 {
        self.world.forbid(self.is_marked, "a texture was used after its last use was marked");
        let mut books = self.world.books();
        books.gpu_submitted += 1;
        books.gpu_submitted
    }

    fn is_idle(&self, texture: usize) -> bool {
        self.textures[texture].used_until.get() <= self.world.books().gpu_completed
    }

    fn spare(&self) -> Option<usize> {
        (0..TEXTURES).find(|&texture| texture != self.front && self.is_idle(texture))
    }
}

impl Bridge for FakeBridge {
    fn has_spare_texture(&mut self) -> bool {
        self.spare().is_some()
    }

    fn write(
        &mut self,
        surface: &dyn Surface,
        _: &mfv_format::SamplingPlan,
    ) -> Result<Box<dyn Fence>> {
        if self.world.books().device_losses != self.device {
            return Err(Error::DeviceLost);
        }
        let number = match surface.planes() {
            Ok(planes) => {
                let rect = self.clip.asset.metadata().layout().rgb_rect();
                numbered::read(rect, 0, |x, y| planes.luma.row(y)[x])
            }
            Err(_) => as_fake(surface).unwrap().frame.0,
        };
        self.written = self.spare().expect("there is a spare texture");
        let command = self.submit();
        if std::mem::take(&mut self.world.books().fails_next_write) {
            self.failing = Some(command);
        }
        as_fake(surface).inspect(|fake| fake.read_until.set(command));
        self.textures[self.written] = Texture { number: Some(number), used_until: command.into() };
        Ok(Box::new(FakeFence(self.world.clone(), command)))
    }

    fn check(&mut self) -> Result<()> {
        let has_failed = self.failing.is_some_and(|it| it <= self.world.books().gpu_completed);
        if has_failed { Err(Error::Graphics("a page fault".into())) } else { Ok(()) }
    }

    fn publish(&mut self) {
        self.front = self.written;
    }

    fn mark_last_use(&mut self) -> Box<dyn Fence> {
        self.world.forbid(self.is_marked, "the last use was marked twice");
        self.is_marked = true;
        let last = self.textures.iter().map(|texture| texture.used_until.get()).max();
        Box::new(FakeFence(self.world.clone(), last.unwrap_or(0)))
    }
}

impl Drop for FakeBridge {
    fn drop(&mut self) {
        let is_in_use = !(0..TEXTURES).all(|texture| self.is_idle(texture));
        self.world.forbid(is_in_use, "a texture was freed while the GPU was using it");
        self.world.books().bridges -= 1;
    }
}

struct FakeFence(World, u64);

impl Fence for FakeFence {
    fn has_passed(&self) -> bool {
        self.0.books().gpu_completed >= self.1
    }
}

/// What the host's draw put on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Drawn {
    pub(crate) clip: &'static str,
    pub(crate) number: u32,
    pub(crate) version: u64,
}

/// Draws with the published texture, and checks that it holds the frame that the player says.
pub(crate) fn draw(presenter: &Presenter) -> Option<Drawn> {
    let (drawn, claimed) = presenter.bound(|bridge: &FakeBridge, submission, version| {
        let texture = &bridge.textures[bridge.front];
        texture.used_until.set(bridge.submit());
        let number = texture.number.expect("a texture was bound before it was written");
        (Drawn { clip: &bridge.clip.name, number, version }, submission.cue.frame.0)
    })?;
    assert_eq!(drawn.number, claimed, "the texture holds another frame");
    assert!(drawn.version > 0);
    Some(drawn)
}
