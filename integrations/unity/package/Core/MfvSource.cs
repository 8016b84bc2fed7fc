using System;
using System.Threading;

namespace Mfv
{
    /// <summary>
    /// Where a clip's bytes are. Players may share one, and it may be disposed as soon as they have been given it.
    /// It can be made on any thread.
    /// </summary>
    public sealed unsafe class MfvSource : IDisposable
    {
        int users = 1;
        int isDisposed;

        MfvSource(uint handle) => Handle = handle;

        /// <summary>A domain reload destroys no components, so their sources end here.</summary>
        ~MfvSource() => Native.mfv_input_destroy(Handle);

        internal uint Handle { get; }

        /// <summary>Why it could not be found, or null. A player faults with this, as it does for a missing file.</summary>
        internal string Absence { get; private set; }

        internal static MfvSource Absent(string reason)
        {
            var source = FromBytes(default);
            source.Absence = reason;
            return source;
        }

        /// <summary>A file, which is opened in the background when a player needs it.</summary>
        public static MfvSource FromPath(string path)
        {
            uint handle;
            fixed (byte* text = Interop.Terminated(path, nameof(path)))
            {
                Interop.Check(Native.mfv_input_from_path(text, &handle));
            }
            return new MfvSource(handle);
        }

        /// <summary>A copy of the bytes, made now.</summary>
        public static MfvSource FromBytes(ReadOnlySpan<byte> bytes)
        {
            uint handle;
            fixed (byte* first = bytes)
            {
                // An empty span has no address. It must fault like any other file that is too short.
                void* address = bytes.IsEmpty ? (void*)&handle : first;
                Interop.Check(Native.mfv_input_copy_bytes(address, (UIntPtr)bytes.Length, &handle));
            }
            return new MfvSource(handle);
        }

        /// <summary>Part of an open file. The descriptor, or Windows handle, is duplicated.</summary>
        public static MfvSource FromDescriptor(IntPtr descriptor, long offset, long length)
        {
            if (offset < 0 || length < 0) throw new ArgumentOutOfRangeException(offset < 0 ? nameof(offset) : nameof(length));
            uint handle;
            Interop.Check(Native.mfv_input_from_descriptor(descriptor, (ulong)offset, (ulong)length, &handle));
            return new MfvSource(handle);
        }

        /// <summary>Frees it, once no player has it.</summary>
        public void Dispose()
        {
            if (Interlocked.Exchange(ref isDisposed, 1) == 0 && Release()) GC.SuppressFinalize(this);
        }

        internal void Retain()
        {
            if (isDisposed != 0) throw new ObjectDisposedException(nameof(MfvSource));
            Interlocked.Increment(ref users);
        }

        /// <summary>Whether that was the last user. The finalizer may still run, which a stale handle makes harmless.</summary>
        internal bool Release() => Interlocked.Decrement(ref users) == 0 && Native.mfv_input_destroy(Handle) == MfvStatus.Ok;
    }
}
