/** Adds up profiles of one kind. It keeps no reference to an input and changes none, so one is in memory at a time. */
export interface Merger<Model> {
  /** Throws a `HotlensError` that names `profile.file` if the profile cannot join those before it. */
  add(profile: Model, weight: number): void;
  finish(): Model;
}
