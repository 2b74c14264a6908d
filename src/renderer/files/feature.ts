import { FileSearch, FolderTree } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { hasCheckout as when } from '../state/checkout.ts';
import { openQuickOpen, quickOpenKey } from './QuickOpen.tsx';
import { browseFiles } from './visits.ts';

const component = lazy(() => import('./FilesPane.tsx'));

export default {
  panes: [{ id: 'files', title: 'Files', icon: FolderTree, order: 26, keepAlive: true, component }],
  commands: [
    { title: 'Open a file by name', icon: FileSearch, shortcut: quickOpenKey, when, run: openQuickOpen },
    { title: 'Go to the file tree', icon: FolderTree, shortcut: 'Mod+Shift+E', when, run: browseFiles },
  ],
} satisfies Feature;
