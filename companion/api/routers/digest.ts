import { router } from '../trpc.ts';

export const digestRouter = router({});
