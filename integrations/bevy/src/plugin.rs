use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
    window::{AppLifecycle, ExitSystems},
};
use mfv_runtime::{Budget, Runtime};

use crate::{MfvClip, MfvEvent, clip::MfvLoader, drive, images::Replaced, render};

/// Loads `.mfv` files and runs every [`MfvPlayer`](crate::MfvPlayer). Add it after `DefaultPlugins`.
#[derive(Debug, Default)]
pub struct MfvPlugin {
    runtime: Option<Runtime>,
    #[cfg(feature = "vulkan-video")]
    pub(crate) video: Option<Result<crate::video_device::Video, mfv_runtime::Fallback>>,
}

impl MfvPlugin {
    /// Uses a runtime of the game's making: for another budget than the default of eight clips at a
    /// time.
    pub fn new(runtime: Runtime) -> Self {
        Self {
            runtime: Some(runtime),
            #[cfg(feature = "vulkan-video")]
            video: None,
        }
    }
}

/// The plugin's [`Runtime`], as a resource: to turn the guard off, to store and restore its verdicts,
/// or to watch the budget. No clip is opened before `Startup` has run.
#[derive(Resource, Clone, Debug, Deref)]
pub struct MfvRuntime(Runtime);

/// The schedule that holds the plugin's work for each frame in the main world. It runs just before
/// `PostUpdate`.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct MfvUpdate;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Connect,
    Attach,
    Drive,
    Refresh,
}

impl Plugin for MfvPlugin {
    fn build(&self, app: &mut App) {
        let mut schedule = Schedule::new(MfvUpdate);
        // Waking other threads would cost more than the systems do.
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.configure_sets((Step::Connect, Step::Attach, Step::Drive, Step::Refresh).chain());
        // With no sync point between them: an observer must find the images made.
        let systems = (drive::drive_players, drive::fit_images, drive::follow_lifecycle);
        schedule.add_systems(systems.chain_ignore_deferred().in_set(Step::Drive));
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_before(PostUpdate, MfvUpdate);
        app.add_schedule(schedule)
            .init_asset::<MfvClip>()
            .init_asset_loader::<MfvLoader>()
            .init_resource::<Replaced>()
            .add_message::<MfvEvent>()
            .add_message::<AppLifecycle>()
            .add_systems(Last, drive::quit.run_if(on_message::<AppExit>).after(ExitSystems));

        let runtime = self.runtime.clone().map_or_else(|| Runtime::new(Budget::default()), Ok);
        if let Ok(runtime) = &runtime {
            app.insert_resource(MfvRuntime(runtime.clone()));
        }
        render::build(app, runtime);
        #[cfg(any(feature = "sprite", feature = "pbr"))]
        crate::surfaces::build(app);
        #[cfg(feature = "sound")]
        crate::sound::build(app);
        #[cfg(feature = "vulkan-video")]
        match self.video.clone() {
            Some(Ok(video)) => _ = app.insert_resource(video),
            Some(Err(fallback)) => info!("video is decoded in software: {fallback}"),
            None => {}
        }
    }
}
