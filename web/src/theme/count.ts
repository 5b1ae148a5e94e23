/** "1 line", "1,200 lines". */
export function count(amount: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en")} ${Number(amount) === 1 ? noun : plural}`;
}
