using System;
using UnityEngine;

namespace Mfv
{
    /// <summary>
    /// Puts an <see cref="MfvPlayer"/>'s sound into the AudioSource on its object. The player adds it when it is needed.
    /// Add it yourself only to put it above the object's other audio filters, which otherwise do not get the sound.
    /// </summary>
    [AddComponentMenu("Audio/MFV Audio Filter"), DisallowMultipleComponent]
    public sealed class MfvAudioFilter : MonoBehaviour
    {
        // The audio thread may call none of Unity's functions, so the main thread leaves all that it needs here.
        [NonSerialized] internal volatile SoundTap Tap;
        [NonSerialized] internal volatile int SampleRate;
        [NonSerialized] internal volatile float Latency;
        [NonSerialized] internal volatile float SpatialBlend;

        // What has the source now. Only the main thread uses this.
        [NonSerialized] internal ISpeaker Speaker;

        void OnAudioFilterRead(float[] data, int channels)
        {
            // The clip of ones must never reach the speakers.
            if (Tap is { } tap) tap.Filter(data, channels, SampleRate, Latency, SpatialBlend);
            else Array.Clear(data, 0, data.Length);
        }
    }
}
