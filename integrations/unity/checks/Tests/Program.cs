using System.Diagnostics;
using System.Reflection;
using Mfv;
using Mfv.Tests;
using StandIns;
using UnityEngine;

// Mfv.Tests FIXTURES [bench]. Each test runs on the GPU's path and on the CPU's, and must leave nothing behind.
Game.Fixtures = args[0];
MfvSettings.StallMilliseconds = 120_000;
RenderThread.Start();
var textures = Texture2D.blackTexture is null ? 0 : World.Textures;
if (args is [_, "bench"]) return Benchmark.Run() ? 0 : 1;

var tests = new[] { typeof(SoundTests), typeof(FadeTests), typeof(PlaybackTests), typeof(LifeTests), typeof(AssetTests), typeof(GuardTests) }
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static));
foreach (var onGpu in new[] { true, false })
{
    foreach (var test in tests)
    {
        var clock = Stopwatch.StartNew();
        Console.Write($"{(onGpu ? "OpenGL" : "CPU   ")} {test.Name} ");
        World.Send(Activator.CreateInstance<Driver>(), "BeginPlay");
        (Game.OnGpu, QualitySettings.activeColorSpace) = (onGpu, ColorSpace.Gamma);
        RenderThread.ReplaceDevice(onGpu);
        test.CreateDelegate<Action>()();

        foreach (var player in World.Components.OfType<MfvPlayer>().ToArray()) Game.Destroy(player);
        if (Driver.Host != null) Game.Until(() => !Driver.Host.Retirement.IsBusy && Game.Sessions == 0);
        foreach (var rest in World.Components.ToArray()) UnityEngine.Object.DestroyImmediate(rest.gameObject);
        RenderThread.Ask(null);
        if (!onGpu) Check.That(World.Warnings.RemoveAll(it => it.Contains("renderer number 99")) > 0);
        Check.Equal(string.Join("\n", World.Errors.Concat(World.Warnings)), "");
        Check.Equal((World.Textures, RenderThread.DrawsOfFreedTextures), (textures, 0));
        Console.WriteLine($"ok, {clock.ElapsedMilliseconds} ms");
    }
}
return 0;
