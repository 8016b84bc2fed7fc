using System.Collections.Generic;

namespace Mfv
{
    /// <summary>Plays the sound of playbacks that have left until it has faded out, since a cut would click.</summary>
    internal sealed class Fades
    {
        readonly List<(SoundTap Tap, ISpeaker Speaker)> fades = new List<(SoundTap, ISpeaker)>();

        public void Add(SoundTap tap, ISpeaker speaker)
        {
            if (speaker == null) tap.EndFade();
            else fades.Add((tap, speaker));
        }

        public void Update()
        {
            for (var at = fades.Count - 1; at >= 0; at--)
            {
                var (tap, speaker) = fades[at];
                tap.Update();
                // A fade that has been broken off would click if it went on later.
                if (!tap.IsActive || !speaker.IsPlaying) End(at);
            }
        }

        public void EndAll()
        {
            while (fades.Count > 0) End(fades.Count - 1);
        }

        void End(int at)
        {
            var (tap, speaker) = fades[at];
            fades.RemoveAt(at);
            tap.EndFade();
            speaker.Dispose();
        }
    }
}
