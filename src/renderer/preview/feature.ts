import { AppWindow } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { hasCheckout } from '../state/checkout.ts';
import { openPreview } from './actions.ts';

const component = lazy(() => import('./PreviewPane.tsx'));

export default {
  panes: [{ id: 'preview', title: 'Preview', icon: AppWindow, order: 28, keepAlive: true, component }],
  commands: [
    { title: 'Show the preview', icon: AppWindow, slash: 'preview', when: hasCheckout, run: () => openPreview() },
  ],
} satisfies Feature;
