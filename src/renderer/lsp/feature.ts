import { Braces } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';

const component = lazy(() => import('./LanguagesPage.tsx'));

export default {
  settingsPages: [{ id: 'languages', title: 'Language servers', icon: Braces, order: 40, component }],
} satisfies Feature;
