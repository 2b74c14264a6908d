import { ListChecks, Play } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';
import { runChecks } from './actions.ts';
import { CheckReport } from './CheckReport.tsx';
import { GateStrip } from './GateStrip.tsx';
import { GateResult } from './Verdict.tsx';
import './checks.css';

const component = lazy(() => import('./ChecksPage.tsx'));

export default {
  settingsPages: [{ id: 'checks', title: 'Checks', icon: ListChecks, order: 30, component }],
  strips: [{ order: 20, component: GateStrip }],
  checkReports: [{ order: 0, component: CheckReport }],
  turnFooters: [{ order: 0, component: GateResult }],
  commands: [{ title: 'Run checks', icon: Play, slash: 'check', run: runChecks }],
} satisfies Feature;
