import fc from "fast-check";

// Property tests are seeded, so that a failure repeats. FC_SEED tries other cases.
fc.configureGlobal({ seed: Number(process.env.FC_SEED ?? 1) });

// A developer's own settings must not reach the code under test.
for (const name of Object.keys(process.env))
  if (/^(?:\w+_proxy|itsy_db|itsy_opensearch|itsy_(?:llm|embed)_key)$/i.test(name)) delete process.env[name];
