using UnityEngine;

namespace Mfv
{
    /// <summary>A hidden object that outlives scenes and components, and updates all players after the game's scripts.</summary>
    [AddComponentMenu(""), DefaultExecutionOrder(32000)]
    internal sealed class Driver : MonoBehaviour
    {
        static Driver instance;
        static bool hasQuit;
        UnityEngineAdapter engine;
        PlaybackHost host;

        /// <summary>Null once the application is quitting.</summary>
        public static PlaybackHost Host
        {
            get
            {
                if (hasQuit) return null;
                if (instance == null) instance = Create();
                return instance.host;
            }
        }

#if UNITY_IOS && !UNITY_EDITOR
        [System.Runtime.InteropServices.DllImport("__Internal")]
        static extern void MfvRegisterPlugin();
#endif

        // Static fields survive into the next play when domain reload is off.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void BeginPlay() => hasQuit = false;

        static Driver Create()
        {
#if UNITY_IOS && !UNITY_EDITOR
            MfvRegisterPlugin();
#endif
            var engine = new UnityEngineAdapter();
            var budget = Interop.Sized<MfvBudget>();
            (budget.sessions, budget.encoded_pixels) = (MfvSettings.MaxClips, MfvSettings.MaxEncodedPixels);
            budget.bytes = MfvSettings.MaxBytes;
            var options = Interop.Sized<MfvPlayerOptions>();
            options.blending = (uint)(engine.IsLinearProject ? MfvBlending.Linear : MfvBlending.Gamma);
            (options.decoder, options.stall_milliseconds) = ((uint)MfvSettings.Decoder, MfvSettings.StallMilliseconds);
            var host = new PlaybackHost(engine, budget, options, !MfvSettings.UnpackOnCpu);
            host.SetUpGuard(MfvSettings.DecoderGuard, MfvSettings.StoreDecoderVerdicts);

            var holder = new GameObject("MFV") { hideFlags = HideFlags.HideInHierarchy };
            DontDestroyOnLoad(holder);
            var driver = holder.AddComponent<Driver>();
            (driver.engine, driver.host) = (engine, host);
            Application.quitting += driver.Quit;
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload += driver.Vanish;
#endif
            return driver;
        }

        void LateUpdate() => host?.Update();

        void OnApplicationPause(bool isPaused)
        {
            if (isPaused) host?.Suspend();
            else host?.Resume();
        }

        void OnDestroy() => ShutDown();

        void Quit()
        {
            hasQuit = true;
            // The editor's process goes on after play mode.
            host?.ShutDown(Application.isEditor ? 0u : 500);
            ShutDown();
        }

#if UNITY_EDITOR
        // The library stays loaded through a domain reload, and nothing afterwards would know these handles.
        void Vanish() => DestroyImmediate(gameObject);
#endif

        void ShutDown()
        {
            Application.quitting -= Quit;
#if UNITY_EDITOR
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload -= Vanish;
#endif
            host?.Dispose();
            engine?.Dispose();
            (host, engine) = (null, null);
        }
    }
}
