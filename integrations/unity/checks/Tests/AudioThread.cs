using UnityEngine;

namespace Mfv.Tests;

/// <summary>A real second thread, which reads one source as Unity's mixer would.</summary>
internal sealed class AudioThread : IDisposable
{
    const int Length = 1024;

    readonly Thread thread;
    readonly float[] latest = new float[2 * Length];
    volatile AudioSource source;
    volatile bool isOver;
    long blocks, allocated;

    public AudioThread(bool isHurried = false)
    {
        thread = new Thread(() => Run(isHurried));
        thread.Start();
    }

    public AudioSource Source { get => source; set => source = value; }

    public long Blocks => Interlocked.Read(ref blocks);

    public long Allocated => Interlocked.Read(ref allocated);

    /// <summary>The highest sample of each channel in the latest block.</summary>
    public (float Left, float Right) Peaks
    {
        get
        {
            var (left, right) = (0f, 0f);
            lock (latest)
            {
                for (var at = 0; at < Length; at++) (left, right) = (Math.Max(left, latest[2 * at]), Math.Max(right, latest[2 * at + 1]));
            }
            return (left, right);
        }
    }

    /// <summary>Whether the latest block is the tone of 350 Hz, at these levels.</summary>
    public bool HasTone(float left, float right)
    {
        var step = 2 * Math.Cos(2 * Math.PI * 350 / AudioSettings.outputSampleRate * 10);
        lock (latest)
        {
            // Only a sine of that pitch has this relation between samples that are ten apart.
            for (var at = 20; at < latest.Length - 20; at++)
            {
                if (Math.Abs(latest[at - 20] + latest[at + 20] - step * latest[at]) > 0.02 * Math.Max(left, right)) return false;
            }
            return Math.Abs(Peaks.Left - left) <= 0.03 * left && Math.Abs(Peaks.Right - right) <= 0.03 * right;
        }
    }

    public void Dispose()
    {
        isOver = true;
        thread.Join();
    }

    void Run(bool isHurried)
    {
        var data = new float[2 * Length];
        while (!isOver)
        {
            var before = GC.GetAllocatedBytesForCurrentThread();
            source?.StandInRead(data, 2);
            Interlocked.Add(ref allocated, GC.GetAllocatedBytesForCurrentThread() - before);
            lock (latest) data.CopyTo(latest, 0);
            Interlocked.Increment(ref blocks);
            Thread.Sleep(isHurried ? 0 : 1000 * Length / Math.Max(44100, AudioSettings.outputSampleRate));
        }
    }
}
