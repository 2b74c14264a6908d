import { Cpu } from 'lucide-react';
import { hasModel } from '../../shared/presets.ts';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { useSettings } from '../state/settings.ts';
import { chooseTypedModel, showPicker, useSetupPostponed } from './choice.ts';
import { ModelPicker } from './ModelPicker.tsx';

function useFirstRun(): boolean {
  const [postponed] = useSetupPostponed();
  return !hasModel(useSettings().settings) && !postponed;
}

export default {
  fullScreenViews: [{ order: 10, useActive: useFirstRun, component: lazy(() => import('./FirstRun.tsx')) }],
  toolbarItems: [{ order: 10, component: ModelPicker }],
  settingsPages: [
    { id: 'models', title: 'Models', icon: Cpu, order: 10, component: lazy(() => import('./ModelsPage.tsx')) },
  ],
  commands: [
    {
      title: 'Switch model',
      icon: Cpu,
      slash: 'model',
      hint: '[model]',
      run: (name) => (name.trim() ? chooseTypedModel(name.trim()) : showPicker(true)),
    },
  ],
} satisfies Feature;
