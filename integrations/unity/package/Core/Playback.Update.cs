namespace Mfv
{
    // The part that talks to the native player, once a frame.
    internal sealed partial class Playback
    {
        readonly MarkerNames names = new MarkerNames();
        ulong seekGeneration;
        bool isSeekSubmitted;
        bool hasShown;
        bool awaitsPicture;
        bool avoidsGpu;
        int lastFrame = -1;
        // Coming back to this frame must not raise its markers again.
        uint announcedFrame = Native.MFV_NO_FRAME;
        long retiredBeforeOpening;

        public bool WantsRendering => wantsOpen && !host.IsSuspended;

        public void Update()
        {
            if (host == null) return;
            UpdateSound();
            if (!wantsOpen) return;
            if (source.Absence != null)
            {
                Fail(MfvStatus.Io, source.Absence);
                return;
            }
            if (native.Exists && native.Epoch != host.Epoch)
            {
                Interrupt();
                avoidsGpu = false;
            }
            if (!native.Exists)
            {
                native = host.Rent(!avoidsGpu);
                if (!native.Exists) return;
                SendEverything();
            }

            // Any handler may close the clip. A new native player comes only in the next update.
            picture.Update(host, native.Handle);
            if (Texture != null)
            {
                lastFrame = Frame;
                Info ??= MfvClipInfo.Of(native.Handle);
                if (!hasShown)
                {
                    hasShown = true;
                    listener.FirstFrame();
                }
            }
            while (native.Exists && !IsAheadOfPicture() && Interop.NextEvent(native.Handle, out var next))
            {
                if (next.kind == MfvEventKind.Fault)
                {
                    OnFault(next);
                    return;
                }
                OnEvent(next);
            }
            if (isSeekSubmitted && picture.Answers(seekGeneration)) TakeSeek()?.End(MfvStatus.Ok);
        }

        /// <summary>Lets go of the native player, and notes where the next one is to start.</summary>
        public void Interrupt()
        {
            if (!native.Exists) return;
            lastPosition = Position;
            var progress = Interop.Progress(native.Handle);
            if (seek == null && progress.target != Native.MFV_NO_FRAME)
            {
                start = Place.Frame(progress.target);
                announcedFrame = progress.frame == progress.target ? progress.frame : Native.MFV_NO_FRAME;
            }
            else if (seek == null && lastFrame >= 0)
            {
                (start, announcedFrame) = (Place.Frame(lastFrame), (uint)lastFrame);
            }
            Detach();
        }

        // The render thread raises a first frame's events just before it offers the picture, which handlers expect.
        bool IsAheadOfPicture()
        {
            awaitsPicture = awaitsPicture && Texture == null && Interop.Progress(native.Handle).frame != Native.MFV_NO_FRAME;
            return awaitsPicture;
        }

        void Detach()
        {
            if (!native.Exists) return;
            DetachSound();
            host.Retirement.Add(native);
            (native, isSeekSubmitted, lastFrame) = (default, false, -1);
            picture.Clear(host);
        }

        void SendEverything()
        {
            retiredBeforeOpening = host.Retirement.Finished;
            SetSpeed(speed);
            SetLoop(loop);
            SetVolume(volume);
            SetMuted(isMuted);
            // Nothing starts until all is said, or the first frame might be shown before the one that is wanted.
            Interop.Check(Native.mfv_player_suspend(native.Handle));
            Interop.Check(Native.mfv_player_open(native.Handle, source.Handle));
            if (start is { } place) SendSeek(place);
            followed?.Follow(native.Handle);
            if (isPlaying) Interop.Check(Native.mfv_player_play(native.Handle));
            Interop.Check(Native.mfv_player_resume(native.Handle));
        }

        void SendSeek(Place place) => (seekGeneration, isSeekSubmitted, lastFrame) = (place.Seek(native.Handle), false, -1);

        unsafe void OnEvent(in MfvEvent it)
        {
            switch (it.kind)
            {
                case MfvEventKind.FirstFrame:
                    awaitsPicture = true;
                    break;
                case MfvEventKind.SeekDone when it.generation == seekGeneration:
                    isSeekSubmitted = true;
                    break;
                // A failure that may be got round is left to the fault behind it.
                case MfvEventKind.SeekFailed when it.generation == seekGeneration && !MayRecoverFrom(it.status):
                    start = null;
                    TakeSeek()?.End(it.status);
                    break;
                case MfvEventKind.Marker when it.frame != announcedFrame:
                    announcedFrame = Native.MFV_NO_FRAME;
                    listener.Marker(names.Find(it.text));
                    break;
                case MfvEventKind.Looped:
                    announcedFrame = Native.MFV_NO_FRAME;
                    listener.Looped();
                    break;
                case MfvEventKind.Ended:
                    // The game may have sent it elsewhere since.
                    if (isPlaying && Interop.Progress(native.Handle).state == MfvState.Ended) (isPlaying, hasEnded) = (false, true);
                    listener.Ended();
                    break;
                case MfvEventKind.Fallback:
                case MfvEventKind.Refused:
                case MfvEventKind.SoundFailed:
                    listener.Warned(Interop.Text(it.text));
                    break;
            }
        }

        static bool MayRecoverFrom(MfvStatus status) =>
            status == MfvStatus.OverBudget || status == MfvStatus.Graphics || status == MfvStatus.DeviceLost;

        unsafe void OnFault(in MfvEvent it)
        {
            var (status, message) = (it.status, Interop.Text(it.text));
            var mayHaveRoomSoon = host.Retirement.IsBusy || host.Retirement.Finished != retiredBeforeOpening;
            if (status == MfvStatus.OverBudget && mayHaveRoomSoon)
            {
                // As when a scene's players replace the last scene's in one frame.
                Interop.Check(Native.mfv_player_reset(native.Handle));
                SendEverything();
            }
            else if (status != MfvStatus.OverBudget && MayRecoverFrom(status) && native.OnGpu)
            {
                Interrupt();
                avoidsGpu = true;
                listener.Warned("this clip is unpacked on the CPU, which is slower: " + message);
            }
            else
            {
                Fail(status, message);
            }
        }

        void Fail(MfvStatus status, string message)
        {
            var failed = Shut();
            Fault = status;
            try
            {
                listener.Faulted(message);
            }
            finally
            {
                failed?.End(status);
            }
        }
    }
}
