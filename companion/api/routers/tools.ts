import * as z from 'zod/mini';
import { commandLineOnly, router } from '../trpc.ts';

export const toolsRouter = router({
  use: commandLineOnly
    .input(z.object({ name: z.string(), input: z.unknown(), pid: z.int(), meta: z.record(z.string(), z.unknown()) }))
    .mutation(({ ctx, input }) => ctx.engine.tools.call(input)),
});
