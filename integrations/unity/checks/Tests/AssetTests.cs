using Mfv.Timeline;
using StandIns;
using UnityEngine;
using static Mfv.Tests.Game;

namespace Mfv.Tests;

internal static class AssetTests
{
    public static void EveryKindOfInputPlays()
    {
        var (player, bytes, pack) = (NewPlayer(), File.ReadAllBytes(PathOf()), Path.GetTempFileName());
        using (var source = MfvSource.FromBytes(bytes)) player.Open(source);
        player.Shows(1);

        File.WriteAllBytes(pack, [.. new byte[333], .. bytes, .. new byte[7]]);
        using (var file = File.OpenHandle(pack))
        using (var source = MfvSource.FromDescriptor(file.DangerousGetHandle(), 333, bytes.Length)) player.Open(source);
        File.Delete(pack);
        player.Shows(2);

        Application.streamingAssetsPath = Fixtures;
        player.OpenStreamingAsset("numbered/25-p.mfv");
        player.Shows(3);

        // As when its AssetBundle is unloaded.
        var clip = ImportClip();
        player.Open(clip);
        UnityEngine.Object.DestroyImmediate(clip);
        player.Shows(4);
    }

    public static void BadInputFaultsOnceAndThePlayerGoesOn()
    {
        var (player, faults) = (Opened("no such clip.mfv"), 0);
        player.OnFault.AddListener(_ => faults++);
        player.Play();
        Check.Equal((Finish(player.SeekFrame(0)), player.Fault), (MfvStatus.Io, MfvStatus.Io));
        Check.Logged(World.Errors, "could not be read");
        using var empty = MfvSource.FromBytes([]);
        player.Open(empty);
        Until(() => player.State == MfvState.Faulted);
        Check.Logged(World.Errors, "MFV: ");
        Check.That(player.Fault == MfvStatus.Format && player.IsClear());
        player.Open(ImportClip());
        player.Shows(8);
        Check.Equal(faults, 2);
    }

    public static void AnAssetThatTheApkLacksFaultsAsAMissingFileDoes()
    {
        var (player, faults) = (NewPlayer(), 0);
        player.OnFault.AddListener(_ => faults++);
        using (var source = MfvSource.Absent("intro.mfv is not in the APK")) player.Open(source);
        Check.Equal((Finish(player.SeekFrame(0)), player.State, faults), (MfvStatus.Io, MfvState.Faulted, 1));
        Check.Logged(World.Errors, "intro.mfv is not in the APK");
        player.Open(ImportClip());
        player.Shows(8);
    }

    public static void TheImporterDescribesAClipAndRefusesADamagedOne()
    {
        NewPlayer();
        var context = Import(PathOf());
        var clip = (MfvClip)context.mainObject;
        Check.Equal((clip.Size, clip.FrameCount, clip.Duration, clip.HasAlpha), (new Vector2Int(96, 56), 250, 10.0, true));
        Check.Equal(string.Join(" ", clip.Markers.Names), "loop hit outro");
        // The icon has the middle frame the right way up: its bars are near the top, and Unity's rows go up.
        var icon = context.StandInThumbnail.StandInPixels;
        Check.Equal(Enumerable.Range(0, 8).Sum(bit => icon[(92 * 128 + 8 + 16 * bit) * 4] > 128 ? 1 << bit : 0), 125);
        UnityEngine.Object.DestroyImmediate(context.StandInThumbnail);

        var cut = Path.GetTempFileName();
        File.WriteAllBytes(cut, File.ReadAllBytes(PathOf())[..5000]);
        Check.Equal(((MfvClip)Import(cut).mainObject).FrameCount, 0);
        File.Delete(cut);
        Check.Logged(World.Errors, cut);
    }

    public static void AnAddressableOpensUnlessItIsOvertaken()
    {
        var (player, clip, slow) = (NewPlayer(), ImportClip(), new TaskCompletionSource<MfvClip>());
        (World.Addressables["slow"], World.Addressables["quick"]) = (slow.Task, Task.FromResult(clip));
        World.Addressables["missing"] = Task.FromResult<MfvClip>(null);
        var overtaken = player.OpenAddressable("slow");
        Check.Equal(player.OpenAddressable("missing").Result, MfvStatus.Io);
        Check.Equal(player.OpenAddressable("quick").Result, MfvStatus.Ok);
        slow.SetResult(ImportClip("opaque"));
        Check.Equal((overtaken.Result, World.AddressableHandles), (MfvStatus.Cancelled, 0));
        player.Shows(100);
    }

    public static void ATimelineScrubsAndClearsBetweenClips()
    {
        var (player, asset) = (NewPlayer(), new MfvTimelineClip { Clip = ImportClip() });
        var mixer = new MfvTrack().CreateTrackMixer(default, null, 1);
        var (node, shot) = (mixer.StandInNode, asset.CreatePlayable(default, null));
        node.Inputs[0] = shot;
        foreach (var frame in new[] { 50, 51, -1, 7, 249 })
        {
            (node.Weights[0], shot.StandInNode.Time) = (frame < 0 ? 0 : 1, frame == 249 ? asset.duration + 1 : frame / 25.0);
            node.Behaviour.ProcessFrame(mixer, default, player);
            Until(() => player.Frame == frame);
            Check.Equal(player.IsClear() ? -1 : player.Drawn(), frame);
        }
        node.Behaviour.OnPlayableDestroy(mixer);
        Check.That(player.IsClear());
    }
}
