/** Limits on input, each far above what real builds produce. docs/formats.md lists them. */

/** The largest file that is held in memory, before or after decompression. Recordings are streamed and have none. */
export const MAX_FILE_BYTES = 4 * 2 ** 30 - 1;
/** The longest line of any text format. */
export const MAX_LINE_BYTES = 16 * 2 ** 20;
/** How deeply inlined calls, contexts and other nested records may go. */
export const MAX_NESTING = 1000;
/** Deflate cannot expand by more than this, so a larger stated size is false. */
export const MAX_DEFLATE_RATIO = 1032;
/** Real gzipped inputs expand under 100 times. Past `GZIP_FREE_BYTES`, a file that expands more than this is refused. */
export const MAX_GZIP_RATIO = 500;
export const GZIP_FREE_BYTES = 64 * 2 ** 20;
