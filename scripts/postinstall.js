import { existsSync } from 'node:fs';
import { join } from 'node:path';
import './build-sqlite.js';
import { pruneBinaries } from './prune.js';
import { root } from './set-up.js';

// A checkout keeps them all, because the tarball that is packed from it serves every system.
if (!existsSync(join(root, 'src'))) pruneBinaries(root);
