using System;
using System.Collections.Generic;
using System.Linq;
using StandIns;

namespace UnityEngine
{
    public enum HideFlags { None = 0, HideInHierarchy = 1, HideAndDontSave = 61 }

    public class Object
    {
        bool isDestroyed;

        public string name { get; set; }
        public HideFlags hideFlags { get; set; }

        static object Live(Object it) => it is null || it.isDestroyed ? null : it;
        public static bool operator ==(Object a, Object b) => Live(a) == Live(b);
        public static bool operator !=(Object a, Object b) => !(a == b);
        public override bool Equals(object other) => ReferenceEquals(this, other);
        public override int GetHashCode() => base.GetHashCode();
        public static void DontDestroyOnLoad(Object target) { }

        public static void Destroy(Object obj) => DestroyImmediate(obj);

        public static void DestroyImmediate(Object obj)
        {
            if (obj == null) return;
            obj.Destroying();
            obj.isDestroyed = true;
        }

        internal virtual void Destroying() { }
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
        internal override void Destroying() => World.Send(this, "OnDisable");
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name) => this.name = name;

        public bool activeSelf { get; private set; } = true;

        internal Component[] Parts => World.Components.Where(it => it.gameObject is { } owner && owner.Equals(this)).ToArray();

        public T AddComponent<T>() where T : Component
        {
            var component = Activator.CreateInstance<T>();
            component.gameObject = this;
            World.Components.Add(component);
            if (activeSelf) World.Send(component, "OnEnable");
            return component;
        }

        public void SetActive(bool value)
        {
            if (activeSelf == value) return;
            activeSelf = value;
            foreach (var part in Parts) World.Send(part, value ? "OnEnable" : "OnDisable");
        }

        internal override void Destroying()
        {
            SetActive(false);
            foreach (var part in Parts) DestroyImmediate(part);
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform { get; } = null;

        public T[] GetComponents<T>() => gameObject.Parts.OfType<T>().ToArray();
        public bool TryGetComponent<T>(out T component) => (component = gameObject.Parts.OfType<T>().FirstOrDefault()) != null;

        internal override void Destroying()
        {
            if (gameObject.activeSelf) World.Send(this, "OnDisable");
            World.Send(this, "OnDestroy");
            World.Components.Remove(this);
        }
    }

    public class Transform : Component
    {
        public void SetParent(Transform parent, bool worldPositionStays) { }
    }

    public class Behaviour : Component
    {
        public bool enabled { get; set; } = true;
        public bool isActiveAndEnabled => enabled && gameObject.activeSelf;
    }

    public class MonoBehaviour : Behaviour
    {
        internal readonly Action LateUpdateMessage;

        public MonoBehaviour() => LateUpdateMessage = (Action)GetType().GetMethod("LateUpdate", World.Any)?.CreateDelegate(typeof(Action), this);
    }

    public static class Application
    {
        public static event Action quitting;
        public static bool isEditor => false;
        public static bool isPlaying => true;
        public static string streamingAssetsPath { get; set; }
        internal static void Quit() => quitting?.Invoke();
    }

    public static class Debug
    {
        public static void Log(object message) { }
        public static void LogWarning(object message, Object context = null) => World.Warnings.Add(message.ToString());
        public static void LogError(object message, Object context = null) => World.Errors.Add(message.ToString());
        public static void LogException(Exception exception) => World.Errors.Add(exception.ToString());
    }

    public static class PlayerPrefs
    {
        static readonly Dictionary<string, string> unsaved = new Dictionary<string, string>();

        public static string GetString(string key, string defaultValue) => World.SavedPreferences.TryGetValue(key, out var value) ? value : defaultValue;
        public static void SetString(string key, string value) => unsaved[key] = value;

        public static void Save()
        {
            foreach (var entry in unsaved) World.SavedPreferences[entry.Key] = entry.Value;
            unsaved.Clear();
        }
    }

    public static class Resources
    {
        public static T Load<T>(string path) where T : Object => new Shader { name = path } as T;
    }

    public class AndroidJavaObject : IDisposable
    {
        public void Call(string methodName, params object[] args) => throw new NotSupportedException();
        public T Call<T>(string methodName, params object[] args) => throw new NotSupportedException();
        public T GetStatic<T>(string fieldName) => throw new NotSupportedException();
        public void Dispose() { }
    }

    public class AndroidJavaClass : AndroidJavaObject { public AndroidJavaClass(string className) { } }
    public sealed class AndroidJavaException : Exception { }

    public enum RuntimeInitializeLoadType { SubsystemRegistration = 4 }
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute { public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { } }
    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public sealed class PreferBinarySerialization : Attribute { }
    public sealed class SerializeField : Attribute { }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();
    public delegate void UnityAction<T0>(T0 arg0);

    public class UnityEvent
    {
        UnityAction calls;
        public void AddListener(UnityAction call) => calls += call;
        public void Invoke() => calls?.Invoke();
    }

    public class UnityEvent<T0>
    {
        UnityAction<T0> calls;
        public void AddListener(UnityAction<T0> call) => calls += call;
        public void Invoke(T0 arg0) => calls?.Invoke(arg0);
    }
}
