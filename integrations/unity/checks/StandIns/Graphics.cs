using System;
using System.Collections.Generic;
using StandIns;

namespace UnityEngine
{
    public enum ColorSpace { Gamma, Linear }
    public enum RenderMode { ScreenSpaceOverlay }
    public enum TextureFormat { RGBA32 = 4 }
    public enum TextureWrapMode { Repeat, Clamp }

    public struct Rect
    {
        public float x, y, width, height;
        public Rect(float x, float y, float width, float height) => (this.x, this.y, this.width, this.height) = (x, y, width, height);
    }

    public struct Vector2Int
    {
        public int x, y;
        public Vector2Int(int x, int y) => (this.x, this.y) = (x, y);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
    }

    public static class QualitySettings { public static ColorSpace activeColorSpace { get; set; } }

    public class Texture : Object
    {
        public int width { get; protected set; }
        public int height { get; protected set; }
        public TextureWrapMode wrapMode { get; set; }
    }

    public sealed class Texture2D : Texture
    {
        public Texture2D(int width, int height, TextureFormat textureFormat, bool mipChain, bool linear)
        {
            (this.width, this.height, StandInIsSrgb, StandInPixels) = (width, height, !linear, new byte[width * height * 4]);
            World.Textures++;
        }

        public static Texture2D blackTexture { get; } = new Texture2D(4, 4, TextureFormat.RGBA32, false, false);

        public IntPtr StandInNative { get; private set; }
        public byte[] StandInPixels { get; }
        public bool StandInIsSrgb { get; }

        public static Texture2D CreateExternalTexture(int width, int height, TextureFormat format, bool mipChain, bool linear, IntPtr nativeTex) =>
            new Texture2D(width, height, format, mipChain, linear) { StandInNative = nativeTex };

        public void LoadRawTextureData(byte[] data) => data.CopyTo(StandInPixels, 0);
        public void Apply(bool updateMipmaps, bool makeNoLongerReadable) { }
        internal override void Destroying() => World.Textures--;
    }

    public sealed class Shader : Object
    {
        public static int PropertyToID(string name) => name.GetHashCode();
    }

    public class Material : Object
    {
        public Material(Shader shader) => this.shader = shader;
        public Shader shader { get; }
    }

    public sealed class MaterialPropertyBlock
    {
        internal Dictionary<int, object> Values = new Dictionary<int, object>();
        public void SetTexture(int nameID, Texture value) => Values[nameID] = value ?? throw new ArgumentNullException();
        public void SetVector(int nameID, Vector4 value) => Values[nameID] = value;
        public Texture GetTexture(int nameID) => (Texture)Values[nameID];
        public Vector4 GetVector(int nameID) => (Vector4)Values[nameID];
    }

    public class Renderer : Component
    {
        Dictionary<int, object> values = new Dictionary<int, object>();
        public Material sharedMaterial { get; set; }
        public void GetPropertyBlock(MaterialPropertyBlock properties) => properties.Values = new Dictionary<int, object>(values);
        public void SetPropertyBlock(MaterialPropertyBlock properties) => values = new Dictionary<int, object>(properties.Values);
    }

    public sealed class Canvas : Component { public RenderMode renderMode { get; set; } }

    public static class Graphics
    {
        public static void ExecuteCommandBuffer(Rendering.CommandBuffer buffer)
        {
            foreach (var command in buffer.Commands) World.Commands.Add(command);
        }
    }

    public static class GUI
    {
        public static bool Button(Rect position, string text) => false;
        public static float HorizontalSlider(Rect position, float value, float leftValue, float rightValue) => value;
    }
}

namespace UnityEngine.Rendering
{
    public class CommandBuffer : IDisposable
    {
        internal List<Command> Commands = Command.NewList();

        public string name { get; set; }

        public void IssuePluginEventAndData(IntPtr callback, int eventID, IntPtr data) =>
            Commands.Add(new Command { Work = Work.PluginEvent, Callback = callback, EventId = eventID, Data = data });

        public void IssuePluginCustomTextureUpdateV2(IntPtr callback, Texture targetTexture, uint userData) =>
            Commands.Add(new Command { Work = Work.TextureUpdate, Callback = callback, Texture = (Texture2D)targetTexture, Data = (IntPtr)(long)userData });

        public void Clear() => Commands.Clear();
        public void Release() => Commands = null;
        public void Dispose() => Release();
    }
}

namespace UnityEngine.UI
{
    public class RawImage : MonoBehaviour
    {
        public Texture texture { get; set; }
        public Material material { get; set; } = new Material(new Shader());
        public Rect uvRect { get; set; } = new Rect(0, 0, 1, 1);
        public void SetNativeSize() { }
    }
}
