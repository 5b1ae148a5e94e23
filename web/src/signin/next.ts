/** `next` as a path on this server, or the front page if it leads anywhere else. */
export function ownPath(next: string | null, origin: string): string {
  try {
    const url = new URL(next ?? "/", origin);
    // A path that begins with two slashes would itself be read as another host.
    return url.origin === origin && !url.pathname.startsWith("//")
      ? url.pathname + url.search
      : "/";
  } catch {
    return "/";
  }
}
