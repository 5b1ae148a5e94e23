/** "1 line", "1,200 lines". */
export function count(
  amount: number | bigint,
  noun: string,
  plural = `${noun}s`,
): string {
  return `${amount.toLocaleString("en")} ${Number(amount) === 1 ? noun : plural}`;
}

const UNITS = ["bytes", "KiB", "MiB", "GiB", "TiB"];

/** "512 bytes", "1.5 MiB". */
export function bytes(amount: number | bigint): string {
  const power = Math.min(
    Math.floor(Math.log2(Math.max(Number(amount), 1)) / 10),
    UNITS.length - 1,
  );
  return `${(Number(amount) / 1024 ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${UNITS[power]}`;
}
