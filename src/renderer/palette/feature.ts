import { Command, Search } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { openPalette, openSessionSearch } from './Palette.tsx';

export default {
  commands: [
    { title: 'Command palette', icon: Command, shortcut: 'Mod+K', run: openPalette },
    { title: 'Search all sessions', icon: Search, shortcut: 'Mod+Shift+F', run: openSessionSearch },
  ],
} satisfies Feature;
