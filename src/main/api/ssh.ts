import { sshRequests } from '../../shared/protocol/ssh.ts';
import { linkOf } from '../checkout/checkout.ts';
import { subject } from './subject.ts';

export default subject(sshRequests, {
  'ssh/attend': ({ present }, { sshQuestions }) => sshQuestions.attend(present),

  'ssh/answer': ({ id, answer }, { sshQuestions }) => sshQuestions.answer(id, answer ?? undefined),

  'ssh/status': async ({ workspace }, engine) => linkOf(await engine.checkout(workspace)).status(),

  'ssh/reconnect': async ({ workspace }, engine) => linkOf(await engine.checkout(workspace)).reconnect(),

  'ssh/forward': async ({ workspace, port }, engine) => linkOf(await engine.checkout(workspace)).forward(port),

  'ssh/stopForwarding': async ({ workspace, port }, engine) =>
    linkOf(await engine.checkout(workspace)).stopForwarding(port),
});
