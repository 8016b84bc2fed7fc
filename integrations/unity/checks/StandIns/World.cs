// The other files here declare the parts of Unity's scripting reference that the package uses, with just enough
// behaviour to run it. This one is the engine behind them, which the tests drive.

using System;
using System.Collections.Generic;
using System.Reflection;
using UnityEngine;

namespace StandIns
{
    public enum Work { PluginEvent, TextureUpdate, Draw }

    public struct Command
    {
        public Work Work;
        public IntPtr Callback, Data;
        public int EventId;
        public Texture2D Texture;

        /// <summary>Unity keeps commands in native memory, so a list's growth must not count as the package's garbage.</summary>
        public static List<Command> NewList() => new List<Command>(256);
    }

    public static class World
    {
        public const BindingFlags Any = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

        public static readonly List<Component> Components = new List<Component>();
        public static readonly List<Command> Commands = Command.NewList();
        public static readonly List<string> Warnings = new List<string>(), Errors = new List<string>();
        public static readonly Dictionary<object, object> Addressables = new Dictionary<object, object>();
        public static readonly Dictionary<string, string> SavedPreferences = new Dictionary<string, string>();
        public static int Textures, AddressableHandles;

        public static void Send(object target, string message, params object[] arguments) =>
            target.GetType().GetMethod(message, Any)?.Invoke(target, arguments);

        public static void Broadcast(string message, params object[] arguments)
        {
            foreach (var component in Components.ToArray()) Send(component, message, arguments);
        }

        public static void LateUpdate()
        {
            for (var at = 0; at < Components.Count; at++) (Components[at] as MonoBehaviour)?.LateUpdateMessage?.Invoke();
        }

        public static void Draw()
        {
            foreach (var component in Components)
            {
                if (!(component is UnityEngine.UI.RawImage { texture: Texture2D texture })) continue;
                if (texture == null) Errors.Add("A destroyed texture is still bound");
                Commands.Add(new Command { Work = Work.Draw, Texture = texture });
            }
        }

        public static void Quit() => Application.Quit();

        public static void BeginDomainReload()
        {
            UnityEditor.AssemblyReloadEvents.Raise();
            Broadcast("OnDisable");
        }
    }
}
