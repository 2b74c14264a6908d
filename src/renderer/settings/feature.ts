import { Moon, Settings, SlidersHorizontal, Stethoscope } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { openSettings } from '../state/layout.ts';
import { updateSettings } from '../state/settings.ts';
import { useTheme } from '../ui/theme.ts';

export default {
  settingsPages: [
    {
      id: 'general',
      title: 'General',
      icon: SlidersHorizontal,
      order: 0,
      component: lazy(() => import('./General.tsx')),
    },
    { id: 'doctor', title: 'Doctor', icon: Stethoscope, order: 100, component: lazy(() => import('./Doctor.tsx')) },
  ],
  commands: [
    { title: 'Settings', icon: Settings, shortcut: 'Mod+,', slash: 'settings', run: () => openSettings() },
    {
      title: 'Switch between light and dark',
      icon: Moon,
      run: () => updateSettings({ theme: useTheme.getState().dark ? 'light' : 'dark' }),
    },
  ],
} satisfies Feature;
