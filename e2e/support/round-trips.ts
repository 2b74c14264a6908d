import { RemoteShell } from '../../src/main/host/ssh/channel.ts';
import { SshConnection } from '../../src/main/host/ssh/connection.ts';

/**
 * Counts the round trips that this process waits for over SSH, with no clock: a request is one deeper than the deepest
 * answer that had come when it was sent. The link needs a delay, or requests that do not depend on each other seem to.
 */
export function countRoundTrips() {
  const { run } = RemoteShell.prototype;
  const { launcher } = SshConnection.prototype;
  let depth = 0;

  function request() {
    const own = depth + 1;
    return () => {
      depth = Math.max(depth, own);
    };
  }

  RemoteShell.prototype.run = function (script) {
    const answered = request();
    return run.call(this, script).finally(answered);
  };
  SshConnection.prototype.launcher = async function () {
    const ready = await launcher.call(this);
    const { stdin, stdout } = ready.channel.child;
    const write = stdin.write.bind(stdin);
    stdin.write = (chunk) => {
      stdout.prependOnceListener('data', request());
      return write(chunk);
    };
    return ready;
  };
  return {
    soFar: () => depth,
    stop() {
      RemoteShell.prototype.run = run;
      SshConnection.prototype.launcher = launcher;
    },
  };
}
