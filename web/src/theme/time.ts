const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
});

/** An RFC 3339 timestamp in the reader's own locale and time zone. */
export function formatTime(timestamp: string): string {
  return timestamp ? DATE_AND_TIME.format(new Date(timestamp)) : "";
}

export function formatDate(timestamp: string): string {
  return new Date(timestamp).toLocaleDateString(undefined, {
    dateStyle: "medium",
  });
}
