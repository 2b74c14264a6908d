import { ScanEye, ShieldCheck } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { openSettings } from '../state/layout.ts';
import { RehearseSwitch, toggleRehearsal } from './Rehearse.tsx';
import { SandboxStatus, UnsafeOffer } from './Sandbox.tsx';

const component = lazy(() => import('./PermissionsPage.tsx'));

export default {
  settingsPages: [{ id: 'permissions', title: 'Permissions', icon: ShieldCheck, order: 25, component }],
  strips: [{ order: 5, component: UnsafeOffer }],
  toolbarItems: [{ order: 5, component: RehearseSwitch }],
  statusItems: [{ order: 10, component: SandboxStatus }],
  commands: [
    { title: 'Switch rehearsal on or off', icon: ScanEye, slash: 'rehearse', run: toggleRehearsal },
    { title: 'Show the permissions', icon: ShieldCheck, slash: 'permissions', run: () => openSettings('permissions') },
  ],
} satisfies Feature;
