import { z } from 'zod';

const folder = z
  .string()
  .trim()
  .min(1)
  .refine((path) => !/^\/+$/.test(path), 'cannot be the root folder; set "shell" to "unsafe" for that');

export const sandboxSettings = z
  .strictObject({
    writable: z.array(folder).default([]).describe('More folders that commands may write, such as "~/.m2"'),
    maxMemory: z
      .number()
      .int()
      .min(16)
      .optional()
      .describe("Megabytes of memory that a command may use. By default, three quarters of the computer's"),
    maxProcesses: z.number().int().min(8).default(2048).describe('Processes that a command may run at once'),
  })
  .prefault({});
