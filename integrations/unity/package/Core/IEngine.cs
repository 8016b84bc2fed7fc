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

    /// <summary>What plays a tap. Disposing it stops it at once.</summary>
    internal interface ISpeaker : IDisposable
    {
        /// <summary>Whether the tap is still on its way to the mixer.</summary>
        bool IsPlaying { get; }
    }

    /// <summary>What a playback tells its owner. Only its events, from <see cref="FirstFrame"/> on, may give it commands.</summary>
    internal interface IPlaybackListener
    {
        /// <summary>Null is clear. The old texture must not be drawn again.</summary>
        void TextureChanged(object texture);

        /// <summary>It comes every frame while there is sound to pull, with the same tap until <see cref="ReleaseSpeaker"/>.</summary>
        void Sounding(SoundTap tap);

        /// <summary>Gives up what plays the tap, without stopping it. Null if nothing does.</summary>
        ISpeaker ReleaseSpeaker();

        void FirstFrame();

        void Marker(string name);

        void Looped();

        void Ended();

        void Faulted(string message);

        void Warned(string message);
    }
}
