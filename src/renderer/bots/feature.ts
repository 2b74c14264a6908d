import { Bot } from 'lucide-react';
import { client } from '../app/client.ts';
import type { Feature } from '../app/features.ts';
import { lazy } from '../app/lazy.ts';

async function team(workspace: string) {
  const { bots } = await client.request('bots/list', { workspace });
  return bots.map(({ name, description }) => ({ name, description, icon: Bot }));
}

export default {
  settingsPages: [{ id: 'bots', title: 'Bots', icon: Bot, order: 60, component: lazy(() => import('./BotsPage.tsx')) }],
  mentions: [team],
} satisfies Feature;
