/** The library that encodes and decodes pprof's messages. */
export * from "npm:pprof-format@2.4.0";
