/** The server words its messages for programs and operators. This puts them in the words of the app's screens. */

const ROOM: Record<string, string> = {
  upload_bytes: "scans",
  database_bytes: "text",
  items: "more items",
  images: "more pages",
  active_jobs: "more pages waiting to be read",
};

const REWORDINGS: [RegExp, (...groups: string[]) => string][] = [
  [/set skip_unusable_canvases/, () => "tick “Skip unusable pages”"],
  [/, even with skip_unusable_canvases/, () => ""],
  [
    /no room left for (\w+)/,
    (what) => `no room left for ${ROOM[what] ?? what}`,
  ],
  [/^the deployment\b/, () => "this server"],
  [/, or ask the operator to raise/, () => "; the operator can raise"],
  [
    /^(.*); raise (\S+), or (.*)$/,
    (what, key, or) => `${what}; ${or}; raise ${key}`,
  ],
  [
    /^(.*) passes (iiif\.max_annotations)(.*)$/,
    (what, key, so) => `${what} has too many words${so} (${key})`,
  ],
  [/within (fetch\.timeout)/, (key) => `in time (${key})`],
  [/, or give it to `scribe ingest`/, () => " one by one"],
  [/split it with `scribe convert --page`/, () => "give each page a file"],
  [/\bCanvas(es)?\b/g, (plural) => (plural ? "pages" : "page")],
  [/\ba job reads\b/, () => "a model reads"],
  [
    / and is now at revision \d+; load it again and reapply your changes/,
    () => " since you opened it; reload, and try again",
  ],
  [/^this needs the scope .*/, () => "your role does not allow this"],
  [
    /^this request lost its lease, and nothing of it was kept/,
    () => "the work was interrupted, and nothing of it was kept; try again",
  ],
  [
    /^the same request is still running; ask again shortly/,
    () => "this is already under way; wait a moment",
  ],
  [
    /^the file has used its (\d+) attempts.*/,
    (tries) => `the file has failed ${tries} times`,
  ],
  [/\bthe batch\b/g, () => "the upload"],
  [/^internal error$/, () => "something went wrong in Scribe; try again"],
];

const SETTING = String.raw`\b(?:auth|blobs|database|fetch|http|iiif|ingest|jobs|models|providers|quota|triplet|worker)(?:\.[a-z_]+)*\.(?:[a-z]+_[a-z_]+|timeout|items|images|url|token)\b`;
const ASIDE = new RegExp(` \\(${SETTING}\\)`);
/** A clause that names a setting or a command. */
const REMEDY = new RegExp(`${SETTING}|\`(?:scribe|sudo) `);

let isAdministrator = false;

/** Only a system administrator can change a setting or run a command. */
export function addressAdministrator(is: boolean): void {
  isAdministrator = is;
}

export function inPlainWords(message: string): string {
  const plain = REWORDINGS.reduce(
    (text, [pattern, reword]) =>
      text.replace(pattern, (_, ...groups: string[]) => reword(...groups)),
    message,
  );
  if (isAdministrator) return plain;
  const [cause = "", ...clauses] = plain.replace(ASIDE, "").split("; ");
  const kept = [cause, ...clauses.filter((clause) => !REMEDY.test(clause))];
  const said = kept.join("; ");
  return said === plain ? plain : `${said}; an administrator can change that`;
}
