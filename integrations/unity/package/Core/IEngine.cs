using System;

namespace Mfv
{
    /// <summary>All that the logic needs of Unity. A texture is whatever the engine says it is.</summary>
    internal interface IEngine
    {
        object WrapTexture(IntPtr nativeTexture, int width, int height);

        object CreateTexture(int width, int height);

        void DestroyTexture(object texture);

        void IssueEvent(IntPtr callback, int eventId, uint handle);

        void IssueTextureUpdate(IntPtr callback, object texture, uint player);

        /// <summary>Sends what was issued to the render thread, in order.</summary>
        void Submit();

        /// <summary>What <see cref="SaveVerdicts"/> was last given, in any run, or an empty text.</summary>
        string LoadVerdicts();

        void SaveVerdicts(string verdicts);

        void Warn(string message);

        void Report(Exception exception);
    }

    /// <summary>What a playback tells its owner. Only its events, from <see cref="FirstFrame"/> on, may give it commands.</summary>
    internal interface IPlaybackListener
    {
        /// <summary>Null is clear. The old texture must not be drawn again.</summary>
        void TextureChanged(object texture);

        /// <summary>It comes every frame while there is sound to pull, and always with the same tap.</summary>
        void Sounding(SoundTap tap);

        void Silent();

        void FirstFrame();

        void Marker(string name);

        void Looped();

        void Ended();

        void Faulted(string message);

        void Warned(string message);
    }
}
