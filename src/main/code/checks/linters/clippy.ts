import { posix } from 'node:path';
import { z } from 'zod';
import { has, upFrom } from '../folders.ts';
import { type Linter, sources } from '../job.ts';
import { jsonLine } from '../output/reader.ts';
import { cargoRoot, cargoScope } from '../runners/cargo.ts';

const span = z.object({
  file_name: z.string(),
  line_start: z.number(),
  column_start: z.number(),
  is_primary: z.boolean(),
});
const compilerMessage = z.object({
  message: z.object({
    level: z.enum(['error', 'warning']),
    message: z.string(),
    code: z.object({ code: z.string() }).nullable(),
    spans: z.array(span),
  }),
});

export const clippy: Linter = {
  name: 'clippy',
  install: 'rustup component add clippy',
  sources: sources.rust,
  command: /\bclippy\b/,
  usedIn: (folder) => folder.names.includes('Cargo.toml'),
  setUpIn: (folder) =>
    upFrom(folder).some(
      (each) => has(each, /^\.?clippy\.toml$/) || each.manifest('Cargo.toml').includes('lints.clippy'),
    ),
  invoke(folder, { checkout, config, cache }) {
    const root = cargoRoot(folder);
    const target = posix.join(cache, 'clippy', checkout.root, root.path);
    // Cargo insists on writing a missing lock file, and only an unstable setting lets it go elsewhere.
    const lockElsewhere = !root.names.includes('Cargo.lock') && {
      RUSTC_BOOTSTRAP: '1',
      CARGO_UNSTABLE_LOCKFILE_PATH: 'true',
      CARGO_RESOLVER_LOCKFILE_PATH: posix.join(target, 'Cargo.lock'),
    };
    return {
      argv: ['cargo', 'clippy', '--all-targets', '--message-format=json', ...cargoScope(folder)],
      env: {
        CARGO_TARGET_DIR: target,
        ...lockElsewhere,
        ...(config && { CLIPPY_CONF_DIR: posix.join(checkout.root, posix.dirname(config)) }),
      },
      base: root.path,
    };
  },
  read(tally) {
    return {
      line(text) {
        const found = compilerMessage.safeParse(jsonLine(text)).data?.message;
        const at = found?.spans.find((each) => each.is_primary);
        const place = at && tally.place(at.file_name, at.line_start, at.column_start);
        if (found && place) tally.add(place, found.code?.code ?? 'syntax', found.message, found.level);
        return text.startsWith('{');
      },
    };
  },
};
