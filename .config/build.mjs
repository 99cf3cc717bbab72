// Bundles the program. Each command and each SDK is loaded only when it is used.
import { chmodSync, copyFileSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { build } from 'rolldown';

/** Ink imports its development tools, which are not installed and never used here. */
const withoutDevtools = {
  name: 'without-devtools',
  resolveId: { filter: { id: /^react-devtools-core$/ }, handler: (id) => `\0${id}` },
  load: { filter: { id: /^\0react-devtools-core$/ }, handler: () => 'export default {}' },
};

/** Yoga reads its inline WebAssembly through `fetch` if it sees one, and loading Node's HTTP client delays the first frame. */
const yogaWithoutFetch = {
  name: 'yoga-without-fetch',
  transform: { filter: { id: /yoga-wasm-base64-esm\.js$/ }, handler: (code) => `const fetch = undefined;\n${code}` },
};

/**
 * Two modules share a chunk if the same parts of the program import them. By default every `import()` in the source
 * divides the chunks further, and a command then opens over a hundred files at once.
 */
const PARTS = {
  start: 'src/cli/program.ts',
  open: 'src/cli/commands/lab.ts',
  screen: 'src/ui/open-lab.tsx',
  lab: 'src/ui/show-study.ts',
  ls: 'src/cli/commands/ls.ts',
  run: 'src/cli/commands/run.ts',
  rate: 'src/cli/commands/rate.ts',
  report: 'src/cli/commands/report.ts',
  export: 'src/cli/commands/export.ts',
};

function nameChunk(id, graph) {
  const importers = new Set([id]);
  for (const each of importers) for (const importer of graph.getModuleInfo(each).importers) importers.add(importer);
  const parts = Object.keys(PARTS).filter((part) => importers.has(resolve(PARTS[part])));
  return parts.join('-') || null;
}

function bundle(input, output) {
  return build({
    input,
    preserveEntrySignatures: 'allow-extension',
    platform: 'node',
    // Its default entry loads its parts in a way that a bundler cannot follow.
    resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
    // just-bash finds Python and its own workers by their paths.
    external: ['fs-native-extensions', 'just-bash', 'node-llama-cpp'],
    transform: {
      target: 'node20',
      // Bundled CommonJS packages expect `__filename`, which modules lack.
      define: { 'process.env.NODE_ENV': '"production"', __filename: 'import.meta.url' },
    },
    // The report's worker has no use for an `import()` that the commands need.
    checks: { ineffectiveDynamicImport: false },
    plugins: [withoutDevtools, yogaWithoutFetch],
    output: { dir: 'dist', minify: true, ...output },
  });
}

/**
 * A worker is started by its path, so it needs a file with a fixed name: dist/NAME.worker.js. Workers are bundled apart,
 * since the sandbox may not load all that the program's chunks hold.
 */
const workers = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.worker.ts'))
  .map((file) => [basename(file, '.ts'), join('src', file)]);

await bundle(
  { untasked: 'src/cli/main.ts', index: 'src/index.ts' },
  {
    cleanDir: true,
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: nameChunk, debugName: 'parts' }] },
  },
);
await bundle(Object.fromEntries(workers));
chmodSync('dist/untasked.js', 0o755);
for (const name of ['bash.wasm', 'commands.wasm']) copyFileSync(`vendor/commands/${name}`, `dist/${name}`);
