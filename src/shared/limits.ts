const MiB = 2 ** 20;

/** Input past one of these is refused before any work is done on it. */
export const limits = {
  messageCharacters: 1_000_000,
  imageBytes: 5 * MiB,
  imagesPerMessage: 10,
  editableFileBytes: 32 * MiB,
  patchCharacters: 4_000_000,
  resultCharacters: 30_000,
  agentDepth: 3,
  agentsPerTurn: 24,
  todos: 50,
  attempts: 8,
} as const;

/** Model requests in a turn, unless `maxSteps` is set. The limit is higher when a person can stop the turn. */
export const defaultMaxSteps = { attended: 250, unattended: 40 };
