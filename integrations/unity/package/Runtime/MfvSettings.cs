namespace Mfv
{
    /// <summary>
    /// Settings for all players. They are read when the first player is enabled, so set them earlier: in a
    /// <c>RuntimeInitializeOnLoadMethod</c> that runs before the first scene loads.
    /// </summary>
    public static class MfvSettings
    {
        /// <summary>How many clips may be open at once. With 0, eight.</summary>
        public static uint MaxClips { get; set; }

        /// <summary>The most that their encoded areas may add up to. With 0, that of ten 1080p clips with alpha.</summary>
        public static ulong MaxEncodedPixels { get; set; }

        /// <summary>The most memory that they may hold. With 0, 1 GiB.</summary>
        public static ulong MaxBytes { get; set; }

        /// <summary>How long a decoder or a read may make no progress before its clip faults. With 0, 5,000.</summary>
        public static uint StallMilliseconds { get; set; }

        /// <summary>Which decoders may be used.</summary>
        public static MfvDecoder Decoder { get; set; }

        /// <summary>Whether each hardware decoder is checked on a built-in clip before its first use. It is on by default.</summary>
        public static bool DecoderGuard { get; set; } = true;

        /// <summary>Whether the guard's verdicts are kept in <c>PlayerPrefs</c>, so that later runs need no check. It is on by default.</summary>
        public static bool StoreDecoderVerdicts { get; set; } = true;

        /// <summary>Keeps the plugin off the graphics device: frames are unpacked on the CPU, and Unity uploads them.</summary>
        public static bool UnpackOnCpu { get; set; }
    }
}
