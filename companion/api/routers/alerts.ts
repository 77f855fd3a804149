import * as z from 'zod/mini';
import { URGENCIES } from '../../../shared/alerts.ts';
import { commandLineOnly, router, trusted } from '../trpc.ts';
import { id } from './inputs.ts';

export const alertsRouter = router({
  markRead: trusted
    .input(z.object({ tag: z.optional(id) }))
    .mutation(({ ctx, input }) => ctx.engine.alerting.markRead(input)),
  notify: commandLineOnly
    .input(
      z.object({
        title: z.string().check(z.trim(), z.minLength(1)),
        message: z.optional(z.string()),
        urgency: z.enum(URGENCIES),
      }),
    )
    .mutation(({ ctx, input: { title, message = '', urgency } }) =>
      ctx.engine.alerting.raise({ source: 'notification', event: 'notification', urgency, title, body: message }),
    ),
  exited: commandLineOnly
    .input(z.object({ title: z.string(), message: z.string(), failed: z.boolean() }))
    .mutation(({ ctx, input: { title, message: body, failed } }) =>
      ctx.engine.alerting.raise(
        failed
          ? { source: 'processFailed', event: 'failure', urgency: 'high', title, body }
          : { source: 'finished', event: 'finished', urgency: 'normal', title, body },
      ),
    ),
  why: trusted.input(z.object({ id: z.optional(id) })).query(({ ctx, input }) => ctx.engine.why(input.id)),
});
