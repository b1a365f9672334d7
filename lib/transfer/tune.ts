const given = (globalThis as { tuning?: Record<string, string> }).tuning ?? {};
export const T = (name: string, value: number): number => name in given ? Number(given[name]) : value;
