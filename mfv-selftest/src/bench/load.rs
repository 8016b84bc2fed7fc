//! A stand-in for a game's drawing. NVIDIA's driver for these cards sets the decoders' clock by how
//! busy the shaders are, and halves it within seconds if they are nearly idle.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

/// With these, an H200's shaders are busy for a little over a third of the time.
const GROUPS: u32 = 8000;
const INTERVAL: Duration = Duration::from_millis(4);

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> results: array<f32, 1024>;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) at: vec3<u32>) {
    var value = f32(at.x);
    for (var step = 0; step < 2000; step++) {
        value = sin(value) + 1.0;
    }
    results[at.x % 1024u] = value;
}";

/// Keeps the card's shaders busy while `work` runs.
pub(super) fn beside<T>(device: &wgpu::Device, queue: &wgpu::Queue, work: impl FnOnce() -> T) -> T {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let results = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4096,
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: results.as_entire_binding() }],
    });
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Relaxed) {
                let mut encoder = device.create_command_encoder(&Default::default());
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch_workgroups(GROUPS, 1, 1);
                drop(pass);
                let (done, is_done) = std::sync::mpsc::channel();
                queue.submit([encoder.finish()]);
                queue.on_submitted_work_done(move || _ = done.send(()));
                thread::sleep(INTERVAL);
                // A slower card must not fall ever further behind.
                while is_done.try_recv().is_err() && device.poll(wgpu::PollType::Poll).is_ok() {
                    thread::sleep(INTERVAL / 20);
                }
            }
        });
        let _stop = Stop(&is_over);
        work()
    })
}

/// Also ends the load if the work panics.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
