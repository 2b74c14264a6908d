import { FolderOpen, Server } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { openFolder, openOverSsh } from './actions.tsx';

export default {
  commands: [
    { title: 'Open a folder…', icon: FolderOpen, shortcut: 'Mod+O', run: openFolder },
    { title: 'Open over SSH…', icon: Server, run: openOverSsh },
  ],
} satisfies Feature;
