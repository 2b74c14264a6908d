import { draftKeys } from '../../src/shared/drafts.ts';
import { draftOf, retype } from '../../src/shared/hunks.ts';
import type { Client } from '../../src/shared/protocol/client.ts';
import type { PendingApproval } from '../../src/shared/session.ts';

/** Stores a review as the window does: the first file of the card is retyped as `text`. */
export async function retypeInReview(client: Client, session: string, { id, proposal }: PendingApproval, text: string) {
  const [{ path, before, after }] = proposal.files;
  const { original, modified } = await client.request('changes/texts', { before, after });
  const value = { [path]: { edited: true, draft: retype(draftOf(original, modified), text) } };
  await client.request('drafts/set', { owner: session, key: draftKeys.review(id), value });
}
