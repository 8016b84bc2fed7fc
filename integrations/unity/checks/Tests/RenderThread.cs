using System.Runtime.InteropServices;
using StandIns;
using UnityEngine;

namespace Mfv.Tests;

/// <summary>Unity's native half: the plugin interfaces, and a thread with an OpenGL ES context that runs a frame behind.</summary>
internal static unsafe class RenderThread
{
    const int OpenGlEs = 11, Unknown = 99, Initialize = 0, Shutdown = 1;

    static readonly SemaphoreSlim Started = new(0), Idle = new(1);
    static readonly List<Command> Frame = Command.NewList();
    static Action job;
    static void** graphics;
    static delegate* unmanaged<int, void> listener;
    static int renderer = Unknown;

    public static int DrawsOfFreedTextures { get; private set; }

    public static void Start()
    {
        new Thread(Serve) { IsBackground = true }.Start();
        Ask(Gl.MakeContextCurrent);
        graphics = (void**)NativeMemory.AllocZeroed(4, (nuint)sizeof(void*));
        graphics[0] = (delegate* unmanaged<int>)&GetRenderer;
        graphics[1] = (delegate* unmanaged<void*, void>)&Listen;
        graphics[3] = (delegate* unmanaged<int, int>)&ReserveEvents;
        var interfaces = (void**)NativeMemory.AllocZeroed(4, (nuint)sizeof(void*));
        interfaces[2] = (delegate* unmanaged<ulong, ulong, void*>)&Find;
        UnityPluginLoad(interfaces);
    }

    public static void ReplaceDevice(bool isKnownToPlugin) => Ask(() =>
    {
        listener(Shutdown);
        renderer = isKnownToPlugin ? OpenGlEs : Unknown;
        listener(Initialize);
    });

    /// <summary>Waits for the last frame, and starts on the commands since. Then it does <paramref name="after"/>.</summary>
    public static void Hand(Action after = null)
    {
        Idle.Wait();
        Frame.AddRange(World.Commands);
        World.Commands.Clear();
        job = after;
        Started.Release();
    }

    public static void Ask(Action work)
    {
        Hand(work);
        Idle.Wait();
        Idle.Release();
    }

    public static byte[] Read(Texture2D texture)
    {
        Ask(() => { if (texture.StandInNative != 0) Gl.Read(texture); });
        return texture.StandInPixels;
    }

    static void Serve()
    {
        while (true)
        {
            Started.Wait();
            foreach (var command in Frame) Run(command);
            Frame.Clear();
            job?.Invoke();
            Idle.Release();
        }
    }

    static void Run(Command command)
    {
        var (callback, texture) = (command.Callback, command.Texture);
        var call = (delegate* unmanaged<int, void*, void>)callback;
        if (command.Work == Work.PluginEvent)
        {
            call(command.EventId, (void*)command.Data);
        }
        else if (command.Work == Work.TextureUpdate)
        {
            var update = new TextureUpdate { UserData = (uint)command.Data, Width = texture.width, Height = texture.height, Bpp = 4 };
            call(9, &update);
            Marshal.Copy(update.Pixels, texture.StandInPixels, 0, texture.StandInPixels.Length);
            call(10, &update);
        }
        else if (texture.StandInNative != 0 && Gl.glIsTexture((uint)texture.StandInNative) == 0)
        {
            DrawsOfFreedTextures++;
        }
    }

    [DllImport("mfv_ffi")] static extern void UnityPluginLoad(void** interfaces);

    [UnmanagedCallersOnly] static void* Find(ulong high, ulong low) => (high, low) == (0x7CBA0A9CA4DDB544, 0x8C5AD4926EB17B11) ? graphics : null;

    [UnmanagedCallersOnly] static int GetRenderer() => renderer;

    [UnmanagedCallersOnly] static void Listen(void* callback) => listener = (delegate* unmanaged<int, void>)callback;

    [UnmanagedCallersOnly] static int ReserveEvents(int count) => 40;

    struct TextureUpdate
    {
        public nint Pixels, TextureId;
        public uint UserData;
        public int Format, Width, Height, Bpp;
    }
}
