import { z } from 'zod';

/** A request: the schema of its parameters and, as a type only, its result. */
export interface Method<Params extends z.ZodType = z.ZodType, Result = unknown> {
  params: Params;
  returns<Next>(): Method<Params, Next>;
  readonly result?: [Result];
}

export function method<Shape extends z.ZodRawShape>(shape: Shape) {
  const declared: Method<z.ZodObject<Shape>, void> = {
    params: z.object(shape),
    returns: <Next>() => declared as Method<z.ZodObject<Shape>, Next>,
  };
  return declared;
}

export type ResultOf<Declared> = Declared extends Method<z.ZodType, infer Result> ? Result : never;

export const inWorkspace = { workspace: z.string() };
export const inSession = { session: z.string() };
/** The session's worktree, if it has one on disk, or else the project's own folder. */
export const inCheckout = { ...inWorkspace, session: z.string().optional() };

/** Who can answer during a turn; by default someone who can do both. */
export const audience = z
  .object({ approvals: z.boolean(), questions: z.enum(['wait', 'defer', 'none']), program: z.boolean().optional() })
  .default({ approvals: true, questions: 'wait' });
