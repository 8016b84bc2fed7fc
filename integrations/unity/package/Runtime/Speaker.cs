#if MFV_AUDIO
using System;
using UnityEngine;

namespace Mfv
{
    /// <summary>
    /// Keeps an AudioSource playing a tap. Unity applies distance and panning before a script's filter, so the source
    /// plays a clip of ones, which the filter multiplies by the sound. A streamed AudioClip would need no such trick,
    /// but Unity reads those so far ahead that a pause or a seek would be heard late.
    /// </summary>
    internal sealed class Speaker : ISpeaker
    {
        const int ClipLength = 1024;

        readonly SoundTap tap;
        readonly UnityEngine.Object owner;
        AudioSource assigned;
        AudioSource source;
        MfvAudioFilter filter;
        AudioClip ones;
        bool isOwnSource;
        bool isStale = true;
        bool hasStarted;
        bool isReleased;

        public Speaker(SoundTap tap, UnityEngine.Object owner)
        {
            (this.tap, this.owner) = (tap, owner);
            AudioSettings.OnAudioConfigurationChanged += OnConfigurationChanged;
        }

        public bool IsPlaying =>
            hasStarted && !isStale && source != null && source.isPlaying && source.clip == ones &&
            !source.bypassEffects && filter != null && filter.enabled;

        /// <summary>With no source, it uses one of its own.</summary>
        public void Update(AudioSource wanted)
        {
            var isDestroyed = hasStarted && (source == null || filter == null);
            if (isStale || isDestroyed || wanted != assigned)
            {
                Stop();
                (assigned, isStale) = (wanted, false);
                Start();
            }
            if (!hasStarted) return;
            // Without the filter, the ones would reach the speakers.
            if (source.bypassEffects || !filter.enabled) (source.bypassEffects, filter.enabled) = (false, true);
            filter.SpatialBlend = source.spatialize ? 1 : source.spatialBlend;
            // A source stops when it is disabled, and does not count as playing while the listener is paused.
            var mayPlay = source.isActiveAndEnabled && (!AudioListener.pause || source.ignoreListenerPause);
            if (mayPlay && !source.isPlaying) source.Play();
        }

        /// <summary>Its player has let go of it. It plays on, but another speaker may take its source.</summary>
        public void Release() => isReleased = true;

        public void Dispose()
        {
            AudioSettings.OnAudioConfigurationChanged -= OnConfigurationChanged;
            Stop();
        }

        // It stops every source, and empties the clips that scripts have made.
        void OnConfigurationChanged(bool deviceWasChanged) => isStale = true;

        void Start()
        {
            // It is 0 in a project that has disabled Unity's audio.
            var rate = AudioSettings.outputSampleRate;
            if (rate <= 0) return;
            isOwnSource = assigned == null || !IsFree(assigned);
            source = isOwnSource ? NewSource() : assigned;
            if (!source.TryGetComponent(out filter)) filter = source.gameObject.AddComponent<MfvAudioFilter>();
            if (filter.Speaker is Speaker last)
            {
                if (last.IsPlaying)
                {
                    TakeOver(last);
                    return;
                }
                last.Stop();
            }
            AudioSettings.GetDSPBufferSize(out var length, out var buffers);
            (filter.SampleRate, filter.Latency) = (rate, (float)length * buffers / rate);
            (filter.Tap, filter.Speaker) = (tap, this);

            var samples = new float[2 * ClipLength];
            Array.Fill(samples, 1);
            ones = AudioClip.Create("MFV", ClipLength, 2, rate, false);
            ones.SetData(samples, 0);
            // A spatializer plugin must get the sound, and not the ones.
            (source.clip, source.loop, source.spatializePostEffects) = (ones, true, true);
            hasStarted = true;
        }

        // The source plays on, so that the last player's fade is heard under this one's start.
        void TakeOver(Speaker last)
        {
            tap.TakeFade(last.tap);
            (filter.Tap, filter.Speaker) = (tap, this);
            (ones, hasStarted, last.hasStarted) = (last.ones, true, false);
        }

        void Stop()
        {
            if (!hasStarted) return;
            hasStarted = false;
            if (source != null)
            {
                // The game may already be playing a clip of its own on it.
                if (source.clip == ones)
                {
                    source.Stop();
                    source.clip = null;
                }
                source.loop = false;
                if (isOwnSource) UnityEngine.Object.Destroy(source.gameObject);
            }
            if (filter != null) (filter.Tap, filter.Speaker, filter.enabled) = (null, null, false);
            if (ones != null) UnityEngine.Object.Destroy(ones);
        }

        bool IsFree(AudioSource it)
        {
            string obstacle = null;
            // Unity cannot tell which of them a script's filter is for.
            if (it.GetComponents<AudioSource>().Length > 1 || it.TryGetComponent(out AudioListener _))
            {
                obstacle = "shares its object with another AudioSource or an AudioListener";
            }
            else if (it.TryGetComponent(out MfvAudioFilter existing) && existing.Speaker is Speaker { isReleased: false })
            {
                obstacle = "is in use by another player";
            }
            if (obstacle != null) Debug.LogWarning($"MFV: the AudioSource \"{it.name}\" {obstacle}, so the sound plays without it", owner);
            return obstacle == null;
        }

        // It is no child of the player, whose copies would then have copies of it.
        static AudioSource NewSource()
        {
            var holder = new GameObject("MFV Sound") { hideFlags = HideFlags.HideInHierarchy };
            UnityEngine.Object.DontDestroyOnLoad(holder);
            var made = holder.AddComponent<AudioSource>();
            made.playOnAwake = false;
            return made;
        }
    }
}
#endif
