import { ClipboardCheck, FilePen, Hammer, Hand, Map as MapIcon, Zap } from 'lucide-react';
import { type ApprovalMode, nextApprovalMode, type WorkMode } from '../../shared/modes.ts';
import { configureSession, currentSettings, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { shortcutLabel } from '../ui/keys.ts';
import { type Option, Select } from '../ui/Menu.tsx';

export const workOptions: Option<WorkMode>[] = [
  { value: 'build', label: 'Build', icon: Hammer, description: 'Read, edit and run commands' },
  { value: 'plan', label: 'Plan', icon: MapIcon, description: 'Read and think; change nothing' },
  { value: 'assess', label: 'Assess', icon: ClipboardCheck, description: 'Read and run the tests; change nothing' },
];

export const approvalOptions: Option<ApprovalMode>[] = [
  { value: 'manual', label: 'Manual', icon: Hand, description: 'Ask before every edit and command' },
  { value: 'scoped', label: 'Scoped', icon: FilePen, description: 'Edit freely; ask to delete, run or use the web' },
  {
    value: 'auto',
    label: 'Auto',
    icon: Zap,
    description: 'Ask only for new hosts, protected files or to leave the sandbox',
  },
];

export function setApproval(approval: ApprovalMode) {
  return configureSession({ approval });
}

export function cycleApproval() {
  return setApproval(nextApprovalMode(currentSettings().settings.approval));
}

export function Modes() {
  const { mode, approval } = useSettings().settings;
  return (
    <>
      <Select
        label="Work mode"
        variant="ghost"
        size="small"
        value={mode}
        options={workOptions}
        onChange={(next) => attempt(configureSession({ mode: next }))}
      />
      <Select
        label="Approval mode"
        variant="ghost"
        size="small"
        value={approval}
        options={approvalOptions}
        footer={`For this session. ${shortcutLabel('Shift+Tab')} picks the next one`}
        onChange={(next) => attempt(setApproval(next))}
      />
    </>
  );
}
