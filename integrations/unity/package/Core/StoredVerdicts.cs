namespace Mfv
{
    /// <summary>Keeps the guard's verdicts between runs, so that each hardware decoder is checked only once on a device.</summary>
    internal sealed unsafe class StoredVerdicts
    {
        readonly IEngine engine;
        readonly uint runtime;
        string stored;

        public StoredVerdicts(IEngine engine, uint runtime)
        {
            (this.engine, this.runtime) = (engine, runtime);
            // Damaged preferences must cost no more than another check.
            stored = engine.LoadVerdicts().Replace('\0', '\n');
            fixed (byte* text = Interop.Terminated(stored, nameof(stored)))
            {
                Interop.Check(Native.mfv_runtime_restore_decoder_verdicts(runtime, text));
            }
        }

        public void Save()
        {
            byte* text;
            Interop.Check(Native.mfv_runtime_decoder_verdicts(runtime, &text));
            var verdicts = Interop.Text(text);
            if (verdicts == stored) return;
            stored = verdicts;
            engine.SaveVerdicts(verdicts);
        }
    }
}
