using System;
using UnityEngine;
using UnityEngine.Rendering;

namespace Mfv
{
    internal sealed class UnityEngineAdapter : IEngine, IDisposable
    {
        const string VerdictsKey = "MFV.DecoderVerdicts";
        readonly CommandBuffer commands = new CommandBuffer { name = "MFV" };
        bool hasCommands;

        /// <summary>Then textures are sRGB, and are premultiplied in linear light.</summary>
        public bool IsLinearProject { get; } = QualitySettings.activeColorSpace == ColorSpace.Linear;

        public object WrapTexture(IntPtr nativeTexture, int width, int height) =>
            Prepared(Texture2D.CreateExternalTexture(width, height, TextureFormat.RGBA32, false, !IsLinearProject, nativeTexture));

        public object CreateTexture(int width, int height)
        {
            var texture = Prepared(new Texture2D(width, height, TextureFormat.RGBA32, false, !IsLinearProject));
            texture.Apply(false, true);
            return texture;
        }

        // At once, so that it is gone before the release that is issued next.
        public void DestroyTexture(object texture) => UnityEngine.Object.DestroyImmediate((Texture2D)texture);

        public void IssueEvent(IntPtr callback, int eventId, uint handle)
        {
            commands.IssuePluginEventAndData(callback, eventId, new IntPtr(unchecked((int)handle)));
            hasCommands = true;
        }

        public void IssueTextureUpdate(IntPtr callback, object texture, uint player)
        {
            commands.IssuePluginCustomTextureUpdateV2(callback, (Texture2D)texture, player);
            hasCommands = true;
        }

        public void Submit()
        {
            if (!hasCommands) return;
            Graphics.ExecuteCommandBuffer(commands);
            commands.Clear();
            hasCommands = false;
        }

        public string LoadVerdicts() => PlayerPrefs.GetString(VerdictsKey, "");

        public void SaveVerdicts(string verdicts)
        {
            PlayerPrefs.SetString(VerdictsKey, verdicts);
            // A phone may end a paused game without letting it quit.
            PlayerPrefs.Save();
        }

        public void Warn(string message) => Debug.LogWarning(message);

        public void Report(Exception exception) => Debug.LogException(exception);

        public void Dispose() => commands.Release();

        static Texture2D Prepared(Texture2D texture)
        {
            texture.name = "MFV";
            texture.hideFlags = HideFlags.HideAndDontSave;
            texture.wrapMode = TextureWrapMode.Clamp;
            return texture;
        }
    }
}
