import { draftRequests } from '../../shared/protocol/drafts.ts';
import { subject } from './subject.ts';

export default subject(draftRequests, {
  'drafts/list': ({ owner }, { store }) => store.drafts.list(owner),
  'drafts/set': ({ owner, key, value }, { store }) => store.drafts.set(owner, key, value),
});
