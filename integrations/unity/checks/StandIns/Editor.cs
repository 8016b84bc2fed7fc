using System;
using System.Collections.Generic;
using StandIns;
using UnityEngine;

namespace UnityEditor
{
    public enum MessageType { Error = 3 }
    public class CustomEditor : Attribute { public CustomEditor(Type inspectedType) { } }

    public class Editor : ScriptableObject
    {
        public UnityEngine.Object target { get; set; }
        public virtual void OnInspectorGUI() { }
    }

    public static class EditorGUILayout
    {
        public static readonly Dictionary<string, string> StandInLabels = new Dictionary<string, string>();
        public static void LabelField(string label, string label2) => StandInLabels[label] = label2;
        public static void HelpBox(string message, MessageType type) { }
    }

    public static class EditorUtility { public static string FormatBytes(int bytes) => $"{bytes} B"; }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();
        public static event AssemblyReloadCallback beforeAssemblyReload;
        internal static void Raise() => beforeAssemblyReload?.Invoke();
    }
}

namespace UnityEditor.AssetImporters
{
    public class ScriptedImporterAttribute : Attribute { public ScriptedImporterAttribute(int version, string ext) { } }
    public abstract class ScriptedImporter : UnityEngine.Object { public abstract void OnImportAsset(AssetImportContext ctx); }

    public class AssetImportContext
    {
        public string assetPath { get; set; }
        public UnityEngine.Object mainObject { get; private set; }
        public Texture2D StandInThumbnail { get; private set; }
        public void AddObjectToAsset(string identifier, UnityEngine.Object obj, Texture2D thumbnail) => StandInThumbnail = thumbnail;
        public void SetMainObject(UnityEngine.Object obj) => mainObject = obj;
        public void LogImportError(string msg, UnityEngine.Object obj = null) => World.Errors.Add(msg);
        public void LogImportWarning(string msg, UnityEngine.Object obj = null) => World.Warnings.Add(msg);
    }
}
