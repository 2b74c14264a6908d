import { migrations } from './migrations.ts';
import type { Schema } from './recovery.ts';
import { isJson } from './salvage.ts';

export const sessionsSchema: Schema = {
  migrations,

  checkRow(table, row) {
    if (table === 'sessions') return { ...row, settings: isJson(row.settings) ? row.settings : '{}' };
    if (table === 'worktrees') return isJson(row.details) ? row : undefined;
    // A new id, because the file that is recovered into may have events of its own by now.
    return table === 'events' ? (isJson(row.event) ? { ...row, id: null } : undefined) : row;
  },

  /** A session whose own row is lost is made again from its events, in the project that was used last. */
  afterRecovery: (database) =>
    database.exec(
      `INSERT INTO sessions (id, workspace, title, created_at, updated_at)
       SELECT session, coalesce((SELECT id FROM workspaces ORDER BY opened_at DESC), (SELECT workspace FROM sessions), ''),
         'Recovered session', coalesce(min(event ->> 'at'), 0), coalesce(max(event ->> 'at'), 0)
       FROM events WHERE session NOT IN (SELECT id FROM sessions) GROUP BY session;
       INSERT OR IGNORE INTO workspaces SELECT workspace, max(updated_at) FROM sessions WHERE workspace != '' GROUP BY workspace`,
    ),
};
