import * as z from 'zod/mini';
import { router, trusted } from '../trpc.ts';

export const digestRouter = router({
  get: trusted
    .input(z.object({ since: z.optional(z.number()), limit: z.optional(z.int().check(z.positive())) }))
    .query(({ ctx, input }) => ctx.engine.digests.since(input.since, input.limit)),
});
