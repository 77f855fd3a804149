import * as z from 'zod/mini';

/** An id, or the start of one. */
export const id = z.string().check(z.minLength(1), z.maxLength(64));
