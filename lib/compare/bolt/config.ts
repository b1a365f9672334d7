import { HotlensError, placePrefix, quoted } from "../../io/error.ts";
import { readText, type Source } from "../../io/input.ts";
import { LineReader } from "../../io/line_reader.ts";
import { nearestWords } from "../../io/nearest.ts";

export const CONFIG_NAME = "llvm-bolt-wrapper.ini";
export const DEFAULT_TIMING_FILE = "timing.log";
/** In seconds. Far above what a debug build of BOLT needs for the largest programs, so that it only ends a hang. */
export const DEFAULT_TIMEOUT = 3 * 3600;

const SWITCHES = [
  "verbose",
  "keep_tmp",
  "no_minimize",
  "run_sequentially",
  "compare_output",
  "skip_binary_cmp",
] as const;

/** What `[config]` can hold, under the names that it has there. */
export interface WrapperSettings extends Partial<Record<typeof SWITCHES[number], boolean>> {
  base_bolt: string;
  cmp_bolt: string;
  timing_file?: string;
  timeout?: number;
}

export interface WrapperConfig {
  file: string;
  settings: WrapperSettings;
  warnings: string[];
}

const OPTIONS: readonly string[] = ["base_bolt", "cmp_bolt", ...SWITCHES, "timing_file", "timeout"];

interface ConfigEntry {
  /** Empty for a bare name. */
  value: string;
  line: number;
}

export async function loadWrapperConfig(source: Source): Promise<WrapperConfig> {
  const { name: file, bytes } = await readText(source, "the wrapper's configuration");
  const sections = parseIni(new LineReader(bytes, file));
  const own = sections.get("config");
  if (!own) throw new HotlensError("expected a [config] section with base_bolt and cmp_bolt, found none", { file });
  const entries = new Map([...sections.get("DEFAULT") ?? [], ...own]);
  const used = new Set(OPTIONS);
  const text = (name: string) => entries.has(name) ? interpolate(name, entries, used, file) : undefined;
  const wrong = (name: string, expected: string) =>
    new HotlensError(`${name} takes ${expected}, found ${quoted(text(name)!)}`, {
      file,
      line: entries.get(name)!.line,
    });
  const program = (name: string) => {
    if (!entries.has(name)) throw new HotlensError(`[config] needs ${name}, the path of an llvm-bolt`, { file });
    if (text(name) === "") throw wrong(name, "the path of an llvm-bolt");
    return text(name)!;
  };

  const settings: WrapperSettings = { base_bolt: program("base_bolt"), cmp_bolt: program("cmp_bolt") };
  for (const name of SWITCHES) {
    const value = text(name);
    if (value === undefined) continue;
    if (!/^(|1|yes|true|on|0|no|false|off)$/i.test(value)) throw wrong(name, "true or false");
    settings[name] = !/^(0|no|false|off)$/i.test(value);
  }
  // LLVM's generator drops this option's value and prints its bare name, which then stands for the default.
  if (text("timing_file")) settings.timing_file = text("timing_file");
  if (entries.has("timeout")) {
    if (!/^(\d+\.?\d*|\.\d+)$/.test(text("timeout")!)) throw wrong("timeout", "a number of seconds");
    settings.timeout = Number(text("timeout"));
  }
  const warnings = [...own].filter(([name]) => !used.has(name)).map(([name, { line }]) => {
    const [nearest] = nearestWords(name, OPTIONS);
    return `${placePrefix({ file, line })}unknown option ${quoted(name)}${nearest ? `; did you mean ${nearest}?` : ""}`;
  });
  return { file, settings, warnings };
}

export function formatWrapperConfig(settings: WrapperSettings): string {
  const lines = OPTIONS.flatMap((name) => {
    const value = settings[name as keyof WrapperSettings];
    if (value === undefined || value === false) return [];
    if (value === true) return [name];
    const text = String(value);
    if (/^[\s"']|\s$|[\r\n]|\s[#;]\s/.test(text)) {
      throw new HotlensError(`${name} cannot be written in a configuration: ${quoted(text)}`);
    }
    return [`${name} = ${text.replaceAll("%", "%%")}`];
  });
  return ["[config]", ...lines, ""].join("\n");
}

/** The dialect of Python's configparser, which reads these files for LLVM: `=` or `:`, and names in any case. */
function parseIni(lines: LineReader): Map<string, Map<string, ConfigEntry>> {
  const sections = new Map<string, Map<string, ConfigEntry>>();
  let section: Map<string, ConfigEntry> | undefined;
  while (lines.next()) {
    const text = lines.text().trim();
    if (/^([#;]|$)/.test(text)) continue;
    const header = /^\[([^\]]*)\]/.exec(text)?.[1].trim();
    if (header !== undefined) {
      const name = header === "DEFAULT" ? header : header.toLowerCase();
      sections.set(name, section = sections.get(name) ?? new Map());
      continue;
    }
    if (!section) throw lines.error(`expected [config] before the first option, found ${quoted(text)}`);
    const content = text.replace(/\s[#;](\s.*|$)/s, "");
    const separator = content.search(/[=:]|$/);
    const name = content.slice(0, separator).trim().toLowerCase();
    const earlier = section.get(name);
    if (earlier) throw lines.error(`${quoted(name)} is set twice, here and in line ${earlier.line}`);
    const value = content.slice(separator + 1).trim().replace(/^(["'])(.*)\1$/s, "$2");
    section.set(name, { value, line: lines.number });
  }
  return sections;
}

/** configparser's own limit on references within references. */
const MAX_INTERPOLATION_DEPTH = 10;
const MAX_VALUE_LENGTH = 1 << 16;

/** Expands `%%` and `%(name)s`, and adds each name that it refers to to `used`. */
function interpolate(name: string, entries: ReadonlyMap<string, ConfigEntry>, used: Set<string>, file: string): string {
  const place = { file, line: entries.get(name)!.line };
  let budget = MAX_VALUE_LENGTH;
  const expand = (value: string, depth: number): string => {
    if (depth > MAX_INTERPOLATION_DEPTH) throw new HotlensError(`the references in ${name} go in a circle`, place);
    if ((budget -= value.length + 1) < 0) throw new HotlensError(`the value of ${name} is too long`, place);
    return value.replace(/%%|%\(([^)]*)\)s/g, (_, written?: string) => {
      if (written === undefined) return "%";
      const entry = entries.get(written.toLowerCase());
      if (!entry) throw new HotlensError(`${name} refers to ${quoted(written)}, which is not set`, place);
      used.add(written.toLowerCase());
      return expand(entry.value, depth + 1);
    });
  };
  return expand(entries.get(name)!.value, 0);
}
