import { useCallback } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../shared/errors.ts';
import { client, useConnection } from '../app/client.ts';
import { toast } from './toasts.ts';

/** A copy of the engine's drafts, by owner and key. This window's changes are in it before the engine has them. */
export const useStoredDrafts = create<Record<string, Record<string, unknown> | undefined>>(() => ({}));

interface Unsaved {
  owner: string;
  key: string;
  /** How many of this window's writes are on their way. With none, the last one has failed. */
  writes: number;
  /** The engine's latest word, which is put aside until those writes have arrived. */
  announced?: { value: unknown };
}

const unsaved = new Map<string, Unsaved>();
const idOf = (owner: string, key: string) => JSON.stringify([owner, key]);
let lastWrite: Promise<unknown> = Promise.resolve();

export function storedDraft<Value>(owner: string, key: string): Value | undefined {
  return useStoredDrafts.getState()[owner]?.[key] as Value | undefined;
}

function show(owner: string, key: string, value: unknown) {
  const { [key]: before = null, ...others } = useStoredDrafts.getState()[owner] ?? {};
  if (before === value) return;
  useStoredDrafts.setState({ [owner]: value === null ? others : { ...others, [key]: value } });
}

/** An equal value keeps its identity, so that nothing is drawn again for it. */
function adopt(owner: string, key: string, value: unknown) {
  if (JSON.stringify(storedDraft(owner, key) ?? null) !== JSON.stringify(value)) show(owner, key, value);
}

function beginWrite(owner: string, key: string): Unsaved {
  const entry = unsaved.get(idOf(owner, key)) ?? { owner, key, writes: 0 };
  unsaved.set(idOf(owner, key), entry);
  entry.writes++;
  return entry;
}

async function write(entry: Unsaved) {
  const { owner, key } = entry;
  try {
    await client.request('drafts/set', { owner, key, value: storedDraft(owner, key) ?? null });
  } catch (error) {
    entry.writes--;
    if (!useConnection.getState().lost) toast(`What you typed could not be saved: ${messageOf(error)}`, 'error');
    return;
  }
  if (--entry.writes > 0) return;
  unsaved.delete(idOf(owner, key));
  if (entry.announced) adopt(owner, key, entry.announced.value);
}

function save(entry: Unsaved) {
  entry.announced = undefined;
  lastWrite = write(entry);
}

/** `undefined` discards the draft. It is sent at once, since a page that is unloading can no longer send. */
export function setStoredDraft(owner: string, key: string, value: unknown) {
  if (value === storedDraft(owner, key)) return;
  const entry = beginWrite(owner, key);
  show(owner, key, value ?? null);
  save(entry);
}

/** The engine keeps its version of these drafts until `work` has ended, although they are gone here at once. */
export async function clearAfter<Result>(owner: string, keys: string[], work: () => Promise<Result>): Promise<Result> {
  const entries = keys.map((key) => beginWrite(owner, key));
  for (const key of keys) show(owner, key, null);
  try {
    return await work();
  } finally {
    entries.forEach(save);
  }
}

/** Resolves once the engine has all that was typed so far. Await it before a request that reads a draft. */
export async function draftsSaved() {
  await lastWrite;
}

/** At the start, and whenever changes may have been missed. What could not be saved is sent again. */
export async function loadStoredDrafts() {
  for (const { owner, key, writes } of [...unsaved.values()]) if (writes === 0) save(beginWrite(owner, key));
  const listed = await client.request('drafts/list', {});
  const ids = new Set(listed.map(({ owner, key }) => idOf(owner, key)));
  const gone = Object.entries(useStoredDrafts.getState()).flatMap(([owner, drafts = {}]) =>
    Object.keys(drafts).flatMap((key) => (ids.has(idOf(owner, key)) ? [] : { owner, key, value: null })),
  );
  for (const { owner, key, value } of [...listed, ...gone])
    if (!unsaved.has(idOf(owner, key))) adopt(owner, key, value);
}

client.on('drafts/changed', ({ owner, key, value }) => {
  const entry = unsaved.get(idOf(owner, key));
  if (entry) entry.announced = { value };
  else adopt(owner, key, value);
});

/**
 * Like `useState`, for what the user types or chooses: the engine stores it, and every window shows it. The value is
 * `undefined` until it is set, and setting `undefined` discards it. Never give it a password or a key.
 */
export function useStoredDraft<Value>(owner: string, key: string) {
  const value = useStoredDrafts((all) => all[owner]?.[key]) as Value | undefined;
  const set = useCallback((next: Value | undefined) => setStoredDraft(owner, key, next), [owner, key]);
  return [value, set] as const;
}
