using System;
using System.Linq;
using StandIns;

namespace UnityEngine
{
    public static class AudioSettings
    {
        public delegate void AudioConfigurationChangeHandler(bool deviceWasChanged);
        public static event AudioConfigurationChangeHandler OnAudioConfigurationChanged;

        public static int outputSampleRate { get; private set; } = 44100;
        public static int StandInListeners => OnAudioConfigurationChanged?.GetInvocationList().Length ?? 0;

        public static void GetDSPBufferSize(out int bufferLength, out int numBuffers) => (bufferLength, numBuffers) = (1024, 4);

        /// <summary>A rate of 0 disables the audio.</summary>
        public static void StandInReset(int rate)
        {
            outputSampleRate = rate;
            foreach (var source in World.Components.OfType<AudioSource>())
            {
                source.Stop();
                if (source.clip != null) source.clip.Samples = Array.Empty<float>();
            }
            OnAudioConfigurationChanged?.Invoke(true);
        }
    }

    public sealed class AudioListener : Behaviour { public static bool pause { get; set; } }

    public sealed class AudioClip : Object
    {
        public static int StandInCount { get; private set; }
        internal float[] Samples;

        public static AudioClip Create(string name, int lengthSamples, int channels, int frequency, bool stream)
        {
            if (frequency <= 0) throw new ArgumentException("Frequency of created clip must be greater than 0");
            StandInCount++;
            return new AudioClip { name = name, Samples = new float[lengthSamples * channels] };
        }

        public bool SetData(float[] data, int offsetSamples)
        {
            data.CopyTo(Samples, offsetSamples);
            return true;
        }

        internal override void Destroying() => StandInCount--;
    }

    public sealed class AudioSource : Behaviour
    {
        volatile bool isStarted;
        volatile Action<float[], int> filter;

        public AudioClip clip { get; set; }
        public bool loop { get; set; }
        public bool playOnAwake { get; set; } = true;
        public bool ignoreListenerPause { get; set; }
        public bool bypassEffects { get; set; }
        public bool spatialize { get; set; }
        public bool spatializePostEffects { get; set; }
        public float spatialBlend { get; set; }
        public bool isPlaying => isStarted && (!AudioListener.pause || ignoreListenerPause);

        /// <summary>What the source's volume and place come to, for each speaker.</summary>
        public float[] StandInGains { get; set; } = { 1, 1 };

        public void Play()
        {
            if (!isActiveAndEnabled) World.Warnings.Add("Can not play a disabled audio source");
            var script = gameObject.Parts.OfType<MonoBehaviour>().FirstOrDefault(it => it.enabled && Filter(it) != null);
            if (script != null && gameObject.Parts.Count(it => it is AudioSource || it is AudioListener) > 1)
            {
                World.Errors.Add("GameObject has multiple AudioSources and/or AudioListeners attached");
            }
            filter = script == null ? null : (Action<float[], int>)Filter(script).CreateDelegate(typeof(Action<float[], int>), script);
            isStarted = isActiveAndEnabled && clip != null && loop;
        }

        public void Stop() => isStarted = false;

        /// <summary>For the audio thread: the panned clip, through the script's filter.</summary>
        public void StandInRead(float[] data, int channels)
        {
            var samples = isPlaying ? clip?.Samples : null;
            for (var at = 0; at < data.Length; at++)
            {
                data[at] = samples?.Length > 0 ? samples[at % samples.Length] * StandInGains[at % channels % 2] : 0;
            }
            if (samples != null && !bypassEffects) filter?.Invoke(data, channels);
        }

        static System.Reflection.MethodInfo Filter(MonoBehaviour script) => script.GetType().GetMethod("OnAudioFilterRead", World.Any);

        void OnDisable() => Stop();
    }
}
