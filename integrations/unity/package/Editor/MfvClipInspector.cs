using UnityEditor;

namespace Mfv.Editor
{
    /// <summary>What the importer found, shown under its settings.</summary>
    [CustomEditor(typeof(MfvClip))]
    internal sealed class MfvClipInspector : UnityEditor.Editor
    {
        public override void OnInspectorGUI()
        {
            var clip = (MfvClip)target;
            EditorGUILayout.LabelField("File", EditorUtility.FormatBytes(clip.ByteCount));
            if (clip.FrameCount == 0)
            {
                EditorGUILayout.HelpBox("This file could not be read. The console says why.", MessageType.Error);
                return;
            }
            EditorGUILayout.LabelField("Size", $"{clip.Size.x} × {clip.Size.y}");
            EditorGUILayout.LabelField("Length", $"{clip.FrameCount} frames at {clip.FrameRate:0.###} a second: {clip.Duration:0.##} s");
            EditorGUILayout.LabelField("Alpha", clip.HasAlpha ? "Yes" : "No");
            var channels = clip.SoundChannels == 1 ? "Mono" : "Stereo";
            EditorGUILayout.LabelField("Sound", clip.SoundChannels == 0 ? "None" : $"{channels}, {clip.SoundSampleRate} Hz");
            var (names, frames) = clip.Markers;
            for (var at = 0; at < names.Length; at++) EditorGUILayout.LabelField($"Marker \"{names[at]}\"", $"Frame {frames[at]}");
        }
    }
}
