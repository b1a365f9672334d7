export type { RecordingFormat } from "../perf/detect.ts";
export {
  type RecordedEventRow,
  type RecordedFileRow,
  type RecordingSummary,
  summarizeRecording,
} from "../perf/summary.ts";
export { toPprof } from "../run/pprof.ts";
export { convertRecording, type ConvertRecordingOptions } from "../run/recording_conversion.ts";
export type { RecordingOptions } from "../run/recording_placement.ts";
