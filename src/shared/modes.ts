export const approvalModes = ['manual', 'scoped', 'auto'] as const;
export type ApprovalMode = (typeof approvalModes)[number];

export const workModes = ['build', 'plan', 'assess'] as const;
export type WorkMode = (typeof workModes)[number];

export const shellModes = ['sandboxed', 'unsafe', 'off'] as const;
export type ShellMode = (typeof shellModes)[number];

export const toolGroups = [
  'files',
  'edit',
  'search',
  'shell',
  'lsp',
  'checks',
  'git',
  'web',
  'browser',
  'clarify',
  'agent',
  'eval',
  'mcp',
  'plugins',
  'skills',
] as const;
export type ToolGroupName = (typeof toolGroups)[number];

export function nextApprovalMode(mode: ApprovalMode): ApprovalMode {
  return approvalModes[approvalModes.indexOf(mode) + 1] ?? approvalModes[0];
}
