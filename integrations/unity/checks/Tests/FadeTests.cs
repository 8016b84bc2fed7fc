using StandIns;
using UnityEngine;
using static Mfv.Tests.Game;
using static Mfv.Tests.SoundTests;

namespace Mfv.Tests;

/// <summary>How a player's sound ends. Most of these read the source themselves, so that they see every sample.</summary>
internal static class FadeTests
{
    static readonly Action<MfvPlayer>[] WaysToGo = [player => player.gameObject.SetActive(false), Destroy];

    static MfvAudioFilter Filter(this AudioSource source) => source.GetComponents<MfvAudioFilter>().Single();

    static System.Reflection.FieldInfo TapField(string name) => typeof(SoundTap).GetField(name, World.Any);

    /// <summary>So that a slow machine cannot end the fade before the test has looked.</summary>
    static void HoldFade(this AudioSource source, bool isHeld = true) =>
        TapField("fadeEnd").SetValue(source.Filter().Tap, isHeld ? long.MaxValue : 0);

    static bool IsDestroyed(uint sound) => Native.mfv_sound_destroy(sound) == MfvStatus.InvalidHandle;

    static uint Handle(this AudioSource source) => (uint)TapField("current").GetValue(source.Filter().Tap);

    static float[] Read(this AudioSource source, int length)
    {
        var data = new float[length];
        source.StandInRead(data, 1);
        return data;
    }

    /// <summary>Reads up to a sample that a cut would make a click of.</summary>
    static (AudioSource Source, float Last) ReadUntilLoud()
    {
        Until(() => Sources.Any(it => it.isPlaying));
        var (source, last) = (Sources.Single(it => it.isPlaying), 0f);
        Until(() => (last = source.Read(64)[^1]) > 0.4f);
        return (source, last);
    }

    // The tone itself moves by up to 0.025 a sample.
    static void FadesFrom(this AudioSource source, float last, int length = 1024)
    {
        foreach (var sample in source.Read(length))
        {
            Check.That(Math.Abs(sample - last) < 0.05f, $"{sample} follows {last} smoothly");
            last = sample;
        }
        if (length == 1024) Check.Equal(last, 0);
    }

    public static void AHandleThatIsBecomingTheFadeIsPulledOnce()
    {
        using var audio = new AudioThread { Source = NewSource() };
        Looping(source: audio.Source);
        Until(() => audio.HasTone(0.5f, 0.5f));
        // This is what the audio thread sees if it reads both in the middle of Disconnect.
        TapField("fading").SetValue(audio.Source.Filter().Tap, audio.Source.Handle());
        var blocks = audio.Blocks;
        Check.That(SpinWait.SpinUntil(() => audio.Blocks > blocks + 2 && (audio.Peaks.Left > 0.6f || audio.HasTone(0.5f, 0.5f)), 120_000));
        Check.That(audio.Peaks.Left < 0.6f);
        TapField("fading").SetValue(audio.Source.Filter().Tap, 0u);
    }

    public static void APlayerThatGoesFadesOutAndLeavesNothing()
    {
        foreach (var isAssigned in new[] { false, true })
        {
            foreach (var go in WaysToGo)
            {
                var player = Looping(source: isAssigned ? NewSource() : null);
                var (source, last) = ReadUntilLoud();
                var sound = source.Handle();
                go(player);
                Check.That(source.isPlaying);
                source.HoldFade();
                Tick();
                source.FadesFrom(last);
                source.HoldFade(false);
                Tick();
                Check.That(!source.isPlaying && (source != null) == isAssigned && IsDestroyed(sound));
                NothingIsLeft();
            }
        }
    }

    public static void ASourceGoesToItsNextPlayerDuringTheFade()
    {
        foreach (var go in WaysToGo)
        {
            var player = Looping(source: NewSource());
            var (source, last) = ReadUntilLoud();
            var (sound, tap) = (source.Handle(), source.Filter().Tap);
            go(player);
            Check.That(source.isPlaying);
            source.HoldFade();
            if (player == null) player = Looping(source: source);
            player.Muted = true;
            player.gameObject.SetActive(true);
            Until(() => source.Filter().Tap != tap);
            Tick();
            source.FadesFrom(last, 256);
            source.HoldFade(false);
            player.Muted = false;
            Check.That(ReadUntilLoud().Source == source && IsDestroyed(sound));
            Destroy(player);
            Until(() => !source.isPlaying);
            NothingIsLeft();
        }
    }

    public static void APooledPlayerComesBackDuringItsFade()
    {
        var player = Looping();
        var (first, last) = ReadUntilLoud();
        player.gameObject.SetActive(false);
        Check.That(first.isPlaying);
        first.HoldFade();
        player.gameObject.SetActive(true);
        Until(() => Sources.Length == 2);
        first.FadesFrom(last);
        first.HoldFade(false);
        Tick();
        Check.That(first == null && ReadUntilLoud().Source != null);
    }

    public static void AFadeEndsWhenTheGameStopsOrReusesItsSource()
    {
        var music = AudioClip.Create("music", 16, 1, 44100, false);
        var changes = new Action<AudioSource>[]
        {
            source => source.gameObject.SetActive(false),
            source => UnityEngine.Object.Destroy(source.gameObject),
            source => source.bypassEffects = true,
            source => source.clip = music,
        };
        foreach (var change in changes)
        {
            var player = Looping(source: NewSource());
            var source = ReadUntilLoud().Source;
            var (sound, filter) = (source.Handle(), source.Filter());
            Destroy(player);
            Check.That(source.isPlaying);
            source.HoldFade();
            change(source);
            Tick();
            Check.That(IsDestroyed(sound) && (filter == null || !filter.enabled));
            var isReused = change == changes[^1];
            Check.Equal((source.isPlaying, source.clip == music), (isReused, isReused));
        }
        UnityEngine.Object.Destroy(music);
        NothingIsLeft();
    }

    public static void ADomainReloadOrQuittingEndsAllSoundAtOnce()
    {
        foreach (var end in new Action[] { World.BeginDomainReload, World.Quit })
        {
            var players = new[] { Looping(), Looping() };
            Until(() => Sources.Count(it => it.isPlaying) == 2);
            var sounds = Sources.Select(Handle).ToArray();
            Destroy(players[0]);
            Check.Equal(Sources.Length, 2);
            end();
            Check.That(Sources.Length == 0 && sounds.All(IsDestroyed));
            NothingIsLeft();
            RenderThread.Ask(null);
        }
    }
}
