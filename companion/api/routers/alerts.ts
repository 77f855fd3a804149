import * as z from 'zod/mini';
import { router, trusted } from '../trpc.ts';
import { id } from './inputs.ts';

export const alertsRouter = router({
  markRead: trusted
    .input(z.object({ tag: z.optional(id) }))
    .mutation(({ ctx, input }) => ctx.engine.alerting.markRead(input)),
  why: trusted.input(z.object({ id: z.optional(id) })).query(({ ctx, input }) => ctx.engine.why(input.id)),
});
