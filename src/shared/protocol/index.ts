import type { z } from 'zod';
import type { botRequests } from './bots.ts';
import type { changeRequests } from './changes.ts';
import type { CheckNotifications, checkRequests } from './checks.ts';
import type { commandRequests } from './commands.ts';
import type { DraftNotifications, draftRequests } from './drafts.ts';
import type { ExtensionNotifications, extensionRequests } from './extensions.ts';
import type { FileNotifications, fileRequests } from './files.ts';
import type { GitNotifications, gitRequests } from './git.ts';
import type { HistoryNotifications, historyRequests } from './history.ts';
import type { LspNotifications, lspRequests } from './lsp.ts';
import type { ResultOf } from './method.ts';
import type { ModelNotifications, modelRequests } from './models.ts';
import type { permissionRequests } from './permissions.ts';
import type { PreviewNotifications, previewRequests } from './preview.ts';
import type { SessionNotifications, sessionRequests } from './sessions.ts';
import type { SettingsNotifications, settingsRequests } from './settings.ts';
import type { ShellNotifications, shellRequests } from './shell.ts';
import type { SshNotifications, sshRequests } from './ssh.ts';
import type { WorkspaceNotifications, workspaceRequests } from './workspaces.ts';
import type { worktreeRequests } from './worktrees.ts';

/** Every request, named `subject/verb`. Only types are gathered here, so a client loads no schema. */
type Requests = typeof botRequests &
  typeof changeRequests &
  typeof checkRequests &
  typeof commandRequests &
  typeof draftRequests &
  typeof extensionRequests &
  typeof fileRequests &
  typeof gitRequests &
  typeof historyRequests &
  typeof lspRequests &
  typeof modelRequests &
  typeof permissionRequests &
  typeof previewRequests &
  typeof sessionRequests &
  typeof settingsRequests &
  typeof shellRequests &
  typeof sshRequests &
  typeof workspaceRequests &
  typeof worktreeRequests;

export type Notifications = CheckNotifications &
  DraftNotifications &
  ExtensionNotifications &
  FileNotifications &
  GitNotifications &
  HistoryNotifications &
  LspNotifications &
  ModelNotifications &
  PreviewNotifications &
  SessionNotifications &
  SettingsNotifications &
  ShellNotifications &
  SshNotifications &
  WorkspaceNotifications;

export type RequestName = keyof Requests;
export type Params<Name extends RequestName> = z.input<Requests[Name]['params']>;
export type Result<Name extends RequestName> = ResultOf<Requests[Name]>;

/** Sends a notification to every connected surface. */
export type Notify = <Name extends keyof Notifications>(name: Name, payload: Notifications[Name]) => void;
