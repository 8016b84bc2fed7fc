using System;
using System.Collections.Generic;

namespace Mfv
{
    /// <summary>The runtime, and the one update a frame that moves all playbacks. It is used on the main thread.</summary>
    internal sealed unsafe class PlaybackHost : IDisposable
    {
        readonly List<Playback> playbacks = new List<Playback>();
        readonly List<Playback> snapshot = new List<Playback>();
        readonly MfvPlayerOptions options;
        readonly bool allowsGpu;
        MfvUnityDevice device;
        ulong? epochWarnedOf;
        StoredVerdicts verdicts;

        public PlaybackHost(IEngine engine, MfvBudget budget, MfvPlayerOptions options, bool allowsGpu)
        {
            (Engine, this.options, this.allowsGpu) = (engine, options, allowsGpu);
            Retirement = new Retirement(engine);
            Runtime = Interop.CreateRuntime(budget);
            ReadDevice();
        }

        public IEngine Engine { get; }

        public Retirement Retirement { get; }

        public Fades Fades { get; } = new Fades();

        public uint Runtime { get; private set; }

        public bool IsSuspended { get; private set; }

        public ulong Epoch => device.epoch;

        /// <summary>Call it before any clip is opened.</summary>
        public void SetUpGuard(bool isOn, bool storesVerdicts)
        {
            Interop.Check(Native.mfv_runtime_set_decoder_guard(Runtime, isOn ? 1u : 0));
            if (isOn && storesVerdicts) verdicts = new StoredVerdicts(Engine, Runtime);
        }

        public void Add(Playback playback) => playbacks.Add(playback);

        public void Remove(Playback playback) => playbacks.Remove(playback);

        /// <summary>Call it once a frame, after the game's logic and before any drawing.</summary>
        public void Update()
        {
            if (Runtime == 0) return;
            ReadDevice();
            Retirement.Update(device);
            Fades.Update();
            ForEach(playback => playback.Update());
            var hasWork = Retirement.IsBusy;
            foreach (var playback in playbacks) hasWork |= playback.WantsRendering;
            if (hasWork) Engine.IssueEvent((IntPtr)device.on_event, device.render_event, Runtime);
            Engine.Submit();
        }

        /// <summary>Frees decoders and textures now, since no frame may follow until the application is back.</summary>
        public void Suspend()
        {
            Update();
            IsSuspended = true;
            ForEach(playback => playback.Interrupt());
            Update();
            SaveVerdicts();
        }

        public void Resume() => IsSuspended = false;

        public void Dispose() => ShutDown(0);

        /// <summary>Waits this long at most for the decoders to be gone, as a process should before it exits.</summary>
        public void ShutDown(uint milliseconds)
        {
            if (Runtime == 0) return;
            ForEach(playback => playback.Leave());
            Fades.EndAll();
            Retirement.Abandon(device);
            Engine.Submit();
            var waited = Native.mfv_runtime_wait_for_retirement(Runtime, milliseconds);
            if (waited != MfvStatus.TimedOut) Interop.Check(waited);
            SaveVerdicts();
            Interop.Check(Native.mfv_runtime_destroy(Runtime));
            Runtime = 0;
        }

        /// <summary>One that does not exist, while the graphics device is not ready.</summary>
        public NativePlayer Rent(bool wantsGpu)
        {
            if (IsSuspended || device.path == MfvUnityPath.Pending) return default;
            var onGpu = wantsGpu && allowsGpu && device.path == MfvUnityPath.Gpu;
            var pooled = Retirement.Reuse(onGpu, Epoch);
            if (pooled.Exists) return pooled;
            uint handle;
            var wanted = options;
            var status = Native.mfv_unity_player_create(Runtime, onGpu ? 1u : 0, &wanted, &handle);
            if (status != MfvStatus.DeviceLost) Interop.Check(status);
            return new NativePlayer(handle, onGpu, Epoch);
        }

        public void Upload(object texture, uint player) =>
            Engine.IssueTextureUpdate((IntPtr)device.on_texture_update, texture, player);

        // A store that is full must not keep the runtime from pausing or ending.
        void SaveVerdicts()
        {
            try
            {
                if (Runtime != 0) verdicts?.Save();
            }
            catch (Exception exception)
            {
                Engine.Report(exception);
            }
        }

        void ReadDevice()
        {
            var now = Interop.Sized<MfvUnityDevice>();
            Interop.Check(Native.mfv_unity_device(&now));
            device = now;
            if (now.path != MfvUnityPath.Cpu || !allowsGpu || epochWarnedOf == now.epoch) return;
            epochWarnedOf = now.epoch;
            Engine.Warn("MFV unpacks frames on the CPU, which is slower: " + Interop.Text(now.reason));
        }

        // The game's handlers run inside `act`. They may throw, and add or remove playbacks.
        void ForEach(Action<Playback> act)
        {
            snapshot.Clear();
            foreach (var playback in playbacks) snapshot.Add(playback);
            for (var at = 0; at < snapshot.Count; at++)
            {
                try
                {
                    act(snapshot[at]);
                }
                catch (Exception exception)
                {
                    Engine.Report(exception);
                }
            }
            snapshot.Clear();
        }
    }
}
