using System;

namespace Mfv
{
    // The part for sound. A playback whose clips have none never makes a tap.
    internal sealed partial class Playback
    {
        public const float Loudest = 16;

        SoundTap tap;
        bool hasLookedForSound;
        float volume = 1;
        bool isMuted;

        public void SetVolume(float value)
        {
            if (!(value >= 0 && value <= Loudest)) throw new ArgumentOutOfRangeException(nameof(value));
            volume = value;
            if (native.Exists) Interop.Check(Native.mfv_player_set_volume(native.Handle, value));
        }

        public void SetMuted(bool value)
        {
            isMuted = value;
            if (native.Exists) Interop.Check(Native.mfv_player_set_muted(native.Handle, value ? 1u : 0));
        }

        // It looks as soon as the headers are read, so that the sound is pulled by the time of the first frame.
        unsafe void UpdateSound()
        {
            var facts = Interop.Sized<MfvClipFacts>();
            if (native.Exists && !hasLookedForSound && Native.mfv_player_clip(native.Handle, &facts) == MfvStatus.Ok)
            {
                hasLookedForSound = true;
                if (facts.sound_channels != 0) (tap ??= new SoundTap()).Connect(native.Handle);
            }
            if (tap == null) return;
            tap.Update();
            if (tap.IsActive) listener.Sounding(tap);
            else listener.ReleaseSpeaker()?.Dispose();
        }

        void DetachSound()
        {
            hasLookedForSound = false;
            tap?.Disconnect(native.Handle);
        }

        // No update of this playback follows, so the host sees the fade to its end.
        void EndSound()
        {
            if (tap == null) return;
            host.Fades.Add(tap, listener.ReleaseSpeaker());
            tap = null;
        }
    }
}
