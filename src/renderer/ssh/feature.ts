import type { Feature } from '../app/features.ts';
import { SigningIn, SshStatusItem, SshStrip } from './Connection.tsx';
import './ssh.css';

export default {
  overlays: [{ order: 10, component: SigningIn }],
  strips: [{ order: 0, component: SshStrip }],
  statusItems: [{ order: 0, component: SshStatusItem }],
} satisfies Feature;
