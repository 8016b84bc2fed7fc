using System.Text.RegularExpressions;
using StandIns;
using static Mfv.Tests.Game;

namespace Mfv.Tests;

internal static unsafe class GuardTests
{
    const string Key = "MFV.DecoderVerdicts";

    public static void VerdictsAreRestoredAndThenSavedOnPausingAndQuitting()
    {
        World.SavedPreferences[Key] = "dam\0aged\n" + Verdict("one card");
        Opened().Shows(3);
        Check.Equal(Verdicts(), Verdict("one card"));
        Find(Verdict("显卡"));
        World.Broadcast("OnApplicationPause", true);
        Check.Equal(World.SavedPreferences[Key], Verdict("one card") + Verdict("显卡"));
        World.Broadcast("OnApplicationPause", false);
        Find(Verdict("a third"));
        World.Quit();
        Check.That(World.SavedPreferences.Remove(Key, out var saved) && saved.EndsWith(Verdict("a third"), StringComparison.Ordinal));
    }

    public static void AGameMayKeepVerdictsOutOfItsPreferences()
    {
        World.SavedPreferences[Key] = Verdict("one card");
        MfvSettings.StoreDecoderVerdicts = false;
        Opened().Shows(3);
        MfvSettings.StoreDecoderVerdicts = true;
        Check.Equal(Verdicts(), "");
        Find(Verdict("another"));
        World.Quit();
        Check.That(World.SavedPreferences.Remove(Key, out var saved) && saved == Verdict("one card"));
    }

    static string Verdict(string device)
    {
        var version = Regex.Match(File.ReadAllText(Path.Combine(Fixtures, "../Cargo.toml")), "\nversion = \"(.*)\"").Groups[1];
        return $"mfv {version}\tvulkan-video\t{device}\tvulkan\tright\n";
    }

    /// <summary>In place of a check, which needs a hardware decoder.</summary>
    static void Find(string verdict)
    {
        fixed (byte* text = Interop.Terminated(verdict, nameof(verdict)))
        {
            Interop.Check(Native.mfv_runtime_restore_decoder_verdicts(Driver.Host.Runtime, text));
        }
    }

    static string Verdicts()
    {
        byte* text;
        Interop.Check(Native.mfv_runtime_decoder_verdicts(Driver.Host.Runtime, &text));
        return Interop.Text(text);
    }
}
