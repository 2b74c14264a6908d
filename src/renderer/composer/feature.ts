import { FoldVertical, TextCursor } from 'lucide-react';
import type { Feature } from '../app/features.ts';
import { focusComposer } from '../state/draft.ts';
import { useSession } from '../state/session.ts';
import { configureSession } from '../state/settings.ts';
import { compact } from './Meter.tsx';
import { approvalOptions, setApproval, workOptions } from './Modes.tsx';
import { Queue } from './Queue.tsx';

export default {
  strips: [{ order: 90, component: Queue }],
  commands: [
    { title: 'Go to the message box', icon: TextCursor, shortcut: 'Mod+I', run: focusComposer },
    {
      title: 'Compact the conversation',
      icon: FoldVertical,
      when: () => useSession.getState().transcript.items.length > 0,
      run: compact,
    },
    ...workOptions.map(({ value, label, icon }) => ({
      title: `Work mode: ${label}`,
      icon,
      run: () => configureSession({ mode: value }),
    })),
    ...approvalOptions.map(({ value, label, icon }) => ({
      title: `Approval mode: ${label}`,
      icon,
      run: () => setApproval(value),
    })),
  ],
} satisfies Feature;
