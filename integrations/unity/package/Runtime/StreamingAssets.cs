using System;
using System.IO;
using UnityEngine;

namespace Mfv
{
    internal static class StreamingAssets
    {
        public static MfvSource Find(string path)
        {
#if UNITY_ANDROID && !UNITY_EDITOR
            if (Application.streamingAssetsPath.StartsWith("jar:", StringComparison.Ordinal)) return FindInApk(path);
#endif
            return MfvSource.FromPath(Path.Combine(Application.streamingAssetsPath, path));
        }

#if UNITY_ANDROID && !UNITY_EDITOR
        static MfvSource FindInApk(string path)
        {
            try
            {
                using var unity = new AndroidJavaClass("com.unity3d.player.UnityPlayer");
                using var activity = unity.GetStatic<AndroidJavaObject>("currentActivity");
                using var assets = activity.Call<AndroidJavaObject>("getAssets");
                using var asset = assets.Call<AndroidJavaObject>("openFd", path);
                try
                {
                    using var file = asset.Call<AndroidJavaObject>("getParcelFileDescriptor");
                    var descriptor = (IntPtr)file.Call<int>("getFd");
                    return MfvSource.FromDescriptor(descriptor, asset.Call<long>("getStartOffset"), asset.Call<long>("getLength"));
                }
                finally
                {
                    asset.Call("close");
                }
            }
            catch (AndroidJavaException exception)
            {
                return MfvSource.Absent($"{path} is not in the APK, or is compressed there: {exception.Message}");
            }
        }
#endif
    }
}
