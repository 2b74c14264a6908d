import { Blocks } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';

const component = lazy(() => import('./ExtensionsPage.tsx'));

export default {
  settingsPages: [{ id: 'extensions', title: 'Extensions', icon: Blocks, order: 50, component }],
} satisfies Feature;
