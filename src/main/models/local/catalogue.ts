import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve, sep } from 'node:path';
import { UsageError } from '../../../shared/errors.ts';
import { localModels } from '../../../shared/presets.ts';
import type { ProviderView } from '../../../shared/protocol/models.ts';
import type { HomeAndEnv } from '../../config/config.ts';
import { expandTilde } from '../../config/paths.ts';

export interface LocalFile {
  label: string;
  path: string;
  /** Where to get it, unless it is the user's own file. */
  url?: URL;
}

const hubFile = /^hf:(\w[\w.-]*\/\w[\w.-]*)\/((?:\w[\w.-]*\/)*\w[\w.-]*\.gguf)$/;

/** What `local`, `local:NAME`, `local:hf:OWNER/REPO/FILE.gguf` or `local:PATH` means. */
export function localFile(model: string, { home, env }: HomeAndEnv): LocalFile {
  const name = model.slice('local:'.length).trim();
  const known = name ? localModels.find((each) => each.name === name.toLowerCase()) : localModels[0];
  const [, repository, file] = hubFile.exec(known ? `hf:${known.file}` : name) ?? [];
  if (repository && file) {
    const hub = (env.HF_ENDPOINT?.trim() || 'https://huggingface.co').replace(/\/+$/, '');
    const url = URL.parse(`${hub}/${repository}/resolve/main/${file}`);
    if (!url) throw new UsageError(`HF_ENDPOINT is not an address: ${hub}`);
    return { label: known?.label ?? basename(file), path: join(home, 'models', repository, file), url };
  }
  const path = resolve(expandTilde(name, homedir));
  if (existsSync(path)) return { label: basename(path), path };
  const names = localModels.map((each) => each.name).join(', ');
  throw new UsageError(
    `There is no local model "${name}". Give the path of a GGUF file, hf:OWNER/REPO/FILE.gguf, or one of ${names}.`,
  );
}

export function downloadedModels(home: string): ProviderView['models'] {
  const folder = join(home, 'models');
  const files = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return files
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => hubFile.test(`hf:${path}`))
    .map((path) => {
      const known = localModels.find((each) => each.file === path);
      return { id: known?.name ?? basename(path), value: `local:${known?.name ?? `hf:${path}`}` };
    });
}
