import { readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig, type MainViteConfig } from 'electron-vite';
import type { Rolldown } from 'vite';
import copiedLibraries from './scripts/copied-libraries.json' with { type: 'json' };

const workers = readdirSync('src/main', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.worker.ts'))
  .map((path) => [basename(path, '.ts'), `src/main/${path}`]);

/** With all that it imports, each group makes one file, as a hundred load far more slowly. The earlier group comes first. */
const chunkGroups = {
  // What the entries need before they load the engine.
  start: /(config.(paths|home)|shared.(errors|project))\.ts$/,
  // What opens a project and shows its sessions.
  engine: /main[\\/](engine.engine|api.(server|workspaces|settings|sessions|drafts)|surfaces.options)\.ts$/,
  // What works in a session.
  session: /main[\\/]session.session\.ts$/,
  // What a first request to the model needs.
  turn: /main[\\/](surfaces.cli.run|session.turn|models.wire.chat|tools.(files|edit|search|shell|agents).index)\.ts$/,
};

/** Gives Discord's library a socket that uses the user's proxy. */
const discordProxy: Rolldown.Plugin = {
  name: 'discord-proxy',
  transform: {
    filter: { id: /@discordjs[\\/]ws[\\/]/ },
    handler: (code) =>
      code.replace(
        'require("ws")',
        () => `require(${JSON.stringify(resolve('src/main/surfaces/gateway/discord/proxied-socket.ts'))})`,
      ),
  },
};

/** An entry that imported the engine would load it before the code cache is in use, and before the window opens. */
const engineLoadsLater: Rolldown.Plugin = {
  name: 'engine-loads-later',
  generateBundle(_, bundle) {
    for (const entry of ['cli.cjs', 'desktop.cjs']) {
      const loaded = new Set([entry]);
      for (const file of loaded) {
        const chunk = bundle[file];
        if (chunk?.type !== 'chunk') continue;
        if (chunk.name === 'engine') this.error(`${entry} imports the engine. Add what it needs to the group "start".`);
        for (const imported of chunk.imports) loaded.add(imported);
      }
    }
  },
};

const forNode = (outDir: string, options: Rolldown.RolldownOptions): MainViteConfig => ({
  resolve: {
    // jsonc-parser's default entry is a UMD file that cannot be bundled.
    mainFields: ['module', 'main'],
    // wrap-ansi brings an older one, which is many times slower.
    dedupe: ['string-width'],
    alias: {
      // Its ES module declares `__dirname`, which the bundler declares too.
      '@discordjs/ws': resolve('node_modules/@discordjs/ws/dist/index.js'),
    },
  },
  build: {
    outDir,
    target: 'node20',
    externalizeDeps: { include: Object.keys(copiedLibraries) },
    minify: true,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // Optional parts of libraries, which Tenon does not use.
      external: ['zlib-sync', 'canvas'],
      plugins: [discordProxy, engineLoadsLater],
      // Google's SDK writes its remarks to stdout, which is for results alone.
      treeshake: { manualPureFunctions: ['console.debug'] },
      ...options,
      output: {
        // Some libraries know a class by its name.
        keepNames: true,
        // A source of only ASCII takes half the memory, and is read sooner.
        minify: { compress: true, mangle: true, codegen: { asciiOnly: true } },
        ...options.output,
      },
    },
  },
});

const main = forNode('out/main', {
  input: {
    desktop: 'src/main/surfaces/desktop/main.ts',
    cli: 'src/main/surfaces/cli/start.ts',
    library: 'src/main/surfaces/library/index.ts',
  },
  preserveEntrySignatures: 'allow-extension',
  output: {
    // Only a script, and no ES module, can be cached with the functions that have run (config/code-cache.ts).
    format: 'cjs',
    dynamicImportInCjs: false,
    codeSplitting: {
      groups: Object.entries(chunkGroups).map(([name, test]) => ({ name, test })),
    },
  },
});

export default defineConfig(({ mode }) => {
  // Workers are built apart, so that none of them loads the whole engine.
  if (mode === 'workers') return { main: forNode('out/workers', { input: Object.fromEntries(workers) }) };
  if (mode === 'engine') return { main };
  return {
    main,
    // A sandboxed preload must be CommonJS.
    preload: { build: { rolldownOptions: { output: { format: 'cjs' } } } },
    renderer: {
      plugins: [react()],
      build: { target: 'chrome130', minify: true, license: { fileName: 'licenses.md' }, chunkSizeWarningLimit: 5000 },
    },
  };
});
