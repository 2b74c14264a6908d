import { mkdir, rmdir } from 'node:fs/promises';
import type { HostFiles } from '../files.ts';
import { read } from './read.ts';
import { scan } from './scan.ts';
import { write } from './write.ts';

export const localFiles: HostFiles = {
  read,
  scan,
  write,
  async arrangeFolders({ remove, make }) {
    for (const folder of remove) await rmdir(folder).catch(() => {});
    for (const folder of make) await mkdir(folder, { recursive: true }).catch(() => {});
  },
};
