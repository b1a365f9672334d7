/** The release. A test keeps it equal to the one in deno.json, which is out of reach once hotlens is installed. */
export const VERSION = "1.0.0";
