// Bundles the program. Each command and each SDK is a chunk of its own, loaded only when used.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

/** Ink imports its development tools, which are not installed and never used here. */
const withoutDevtools = {
  name: 'without-devtools',
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'empty' }));
    bundler.onLoad({ filter: /.*/, namespace: 'empty' }, () => ({ contents: 'export default {}' }));
  },
};

/** Yoga reads its inline WebAssembly through `fetch` if it sees one, and loading Node's HTTP client delays the first frame. */
const yogaWithoutFetch = {
  name: 'yoga-without-fetch',
  setup(bundler) {
    bundler.onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, ({ path }) => ({
      contents: `const fetch = undefined;\n${readFileSync(path, 'utf8')}`,
    }));
  },
};

/** A worker is started by its path, so it needs a file with a fixed name: dist/NAME.worker.js. */
const workers = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.worker.ts'))
  .map((file) => [basename(file, '.ts'), join('src', file)]);

const { outputFiles } = await build({
  entryPoints: { untasked: 'src/cli/main.ts', index: 'src/index.ts', ...Object.fromEntries(workers) },
  outdir: 'dist',
  write: false,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minify: true,
  // Its default entry loads its parts in a way that a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // just-bash finds Python and its own workers by their paths.
  external: ['fs-native-extensions', 'just-bash', 'node-llama-cpp'],
  // Bundled CommonJS packages expect `__filename`, which modules lack.
  define: { 'process.env.NODE_ENV': '"production"', __filename: 'import.meta.url' },
  plugins: [withoutDevtools, yogaWithoutFetch],
  logLevel: 'warning',
});

/** They expect `require` too. Only the chunk that asks for it gets it: in every chunk it would slow each start by 10 ms. */
const REQUIRE =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);\n";

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
for (const { path, text } of outputFiles) {
  const content = /\btypeof require\b/.test(text) ? REQUIRE + text : text;
  writeFileSync(path, content, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
copyFileSync('vendor/commands/commands.wasm', 'dist/commands.wasm');
copyFileSync('vendor/commands/LICENSES.txt', 'dist/commands.LICENSES.txt');
