import { z } from 'zod';
import { inWorkspace, method } from './method.ts';

/** What the user's `ssh` wants to know while it signs in. */
export interface SshQuestion {
  id: string;
  /** `[user@]host[:port]` of the project. The question itself may be about a jump host. */
  host: string;
  /** `hostKey` and `confirm` take `yes`. A `notice`, such as "touch your key", takes no answer. */
  kind: 'hostKey' | 'confirm' | 'secret' | 'notice';
  /** In ssh's own words. */
  text: string;
  /** The last answer to it was wrong. */
  again: boolean;
}

/** `down` means that Tenon does not try again by itself. */
export interface LinkState {
  state: 'connecting' | 'connected' | 'reconnecting' | 'down';
  problem?: string;
}

/** A port of the other machine's loopback, reachable on this computer's. */
export interface Forward {
  port: number;
  localPort: number;
}

export interface LinkStatus extends LinkState {
  host: string;
  forwards: Forward[];
}

export const portNumber = z.number().int().min(1).max(65_535);
const port = { ...inWorkspace, port: portNumber };

export const sshRequests = {
  /** Says whether a person is there to answer; until then ssh gets no answers. Returns the questions that wait. */
  'ssh/attend': method({ present: z.boolean() }).returns<SshQuestion[]>(),
  /** `null` declines. */
  'ssh/answer': method({
    id: z.string(),
    answer: z
      .string()
      .max(1000)
      .regex(/^[^\r\n\0]*$/, 'An answer is one line')
      .nullable(),
  }),
  'ssh/status': method(inWorkspace).returns<LinkStatus>(),
  /** Tries now, instead of after the pause. */
  'ssh/reconnect': method(inWorkspace),
  'ssh/forward': method(port).returns<Forward>(),
  'ssh/stopForwarding': method(port),
};

export interface SshNotifications {
  /** All the questions that wait for an answer. */
  'ssh/questions': { questions: SshQuestion[] };
  'ssh/changed': LinkStatus;
}
