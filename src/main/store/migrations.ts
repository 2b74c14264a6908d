/** The schema of `sessions.db`. Entry N takes version N to N + 1. A released entry never changes. */
export const migrations = [
  `CREATE TABLE workspaces (
     id TEXT PRIMARY KEY,
     opened_at INTEGER NOT NULL
   );
   CREATE TABLE sessions (
     id TEXT PRIMARY KEY,
     workspace TEXT NOT NULL,
     title TEXT NOT NULL DEFAULT '',
     settings TEXT NOT NULL DEFAULT '{}',
     writer TEXT,
     created_at INTEGER NOT NULL,
     updated_at INTEGER NOT NULL
   );
   CREATE INDEX sessions_by_workspace ON sessions (workspace, updated_at);
   CREATE TABLE events (
     id INTEGER PRIMARY KEY,
     session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     type TEXT NOT NULL,
     event TEXT NOT NULL,
     UNIQUE (session, seq)
   );
   CREATE INDEX streamed_events ON events (session) WHERE type = 'streamed';
   CREATE TABLE images (
     session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     hash TEXT NOT NULL,
     bytes BLOB NOT NULL,
     PRIMARY KEY (hash, session)
   );
   CREATE TABLE remembered (
     key TEXT PRIMARY KEY,
     value TEXT NOT NULL
   );
   CREATE VIRTUAL TABLE messages USING fts5 (text, tokenize = 'trigram');
   CREATE TRIGGER index_message AFTER INSERT ON events
   WHEN new.type IN ('user', 'reply') AND new.event ->> 'text' != '' BEGIN
     INSERT INTO messages (rowid, text) VALUES (new.id, new.event ->> 'text');
   END;
   CREATE TRIGGER unindex_message AFTER DELETE ON events WHEN old.type IN ('user', 'reply') BEGIN
     DELETE FROM messages WHERE rowid = old.id;
   END;`,
  `CREATE TABLE drafts (
     owner TEXT NOT NULL,
     key TEXT NOT NULL,
     value TEXT NOT NULL,
     PRIMARY KEY (owner, key)
   );
   CREATE TRIGGER delete_drafts AFTER DELETE ON sessions BEGIN
     DELETE FROM drafts WHERE owner = old.id;
   END;
   CREATE TABLE waiting (
     session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     kind TEXT NOT NULL,
     items TEXT NOT NULL,
     PRIMARY KEY (session, kind)
   );
   INSERT INTO drafts
     SELECT substr(remembered.key, length(part.value) + 8), 'message.' || part.value, remembered.value
     FROM remembered JOIN json_each('["text", "attachments", "images"]') AS part
     ON remembered.key GLOB 'draft.' || part.value || '.*';
   DELETE FROM remembered WHERE key GLOB 'draft.*';`,
  `CREATE TABLE worktrees (
     id TEXT PRIMARY KEY,
     workspace TEXT NOT NULL,
     details TEXT NOT NULL
   );
   ALTER TABLE sessions ADD COLUMN worktree TEXT;`,
];
