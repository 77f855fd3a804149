import * as z from 'zod/mini';
import { router, trusted } from '../trpc.ts';

export const digestRouter = router({
  get: trusted
    .input(z.object({ since: z.optional(z.number()) }))
    .query(({ ctx, input }) => ctx.engine.digests.since(input.since)),
});
