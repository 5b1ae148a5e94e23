/** Languages are part of a context, so choosing one finds or makes a copy of the context that has it, as `--lang` does. */
import { Code } from "@connectrpc/connect";
import { api } from "../api/clients";
import { hasCode } from "../api/errors";
import { contextsQuery, queryClient } from "../api/queries";
import type { Context } from "../gen/scribe/v1/context_pb";

export interface HowToRead {
  contextId: bigint;
  /** Tesseract's codes. None leaves the context as it is. */
  languages: string[];
}

export const BY_DEFAULT: HowToRead = { contextId: 0n, languages: [] };

const CODES =
  "afr ara bul cat ces cym dan deu ell eng est eus fas fin fra gle glg heb hin hrv hun hye ind isl ita " +
  "jpn kat kor lat lav lit nld nor pol por ron rus san slk slv spa srp swa swe tam tha tur ukr urd vie yid";
const NAMES = new Intl.DisplayNames("en", { type: "language" });

export const LANGUAGES = [
  ...CODES.split(" ").map((id) => ({ id, label: NAMES.of(id) ?? id })),
  // Not every browser has a name for these.
  { id: "enm", label: "English, Middle" },
  { id: "frm", label: "French, Middle" },
  { id: "grc", label: "Greek, Ancient" },
  { id: "syr", label: "Syriac" },
  { id: "frk", label: "German in Fraktur" },
  { id: "chi_sim", label: "Chinese, simplified" },
  { id: "chi_tra", label: "Chinese, traditional" },
].sort((one, other) => one.label.localeCompare(other.label));

/** Only the fields that decide how a page is read. */
function modelsOf(context: Context, languages = context.languages) {
  const {
    segmentationModel,
    transcriptionProvider,
    transcriptionModel,
    temperature,
    systemPrompt,
    thinking,
    documentType,
    handId,
  } = context;
  return {
    segmentationModel,
    transcriptionProvider,
    transcriptionModel,
    temperature,
    systemPrompt,
    thinking,
    documentType,
    handId,
    languages,
  };
}

function spelt(models: ReturnType<typeof modelsOf>): string {
  return JSON.stringify({ ...models, handId: String(models.handId) });
}

async function copyOf(
  base: Context,
  languages: string[],
  contexts: Context[],
): Promise<bigint> {
  const wanted = modelsOf(base, languages);
  const same = [base, ...contexts].find(
    (context) => spelt(modelsOf(context)) === spelt(wanted),
  );
  if (same) return same.id;
  const taken = new Set(contexts.map(({ name }) => name.toLowerCase()));
  const stem = `${base.name} (${languages.join("+")})`;
  let name = stem;
  for (let number = 2; taken.has(name.toLowerCase()); number++)
    name = `${stem} ${number}`;
  return (
    (await api.contexts.createContext({ context: { ...wanted, name } })).context
      ?.id ?? 0n
  );
}

export async function contextFor(
  { contextId, languages }: HowToRead,
  collection = "",
): Promise<bigint> {
  if (!languages.length) return contextId;
  const contexts = await queryClient.fetchQuery(contextsQuery);
  const base =
    contexts.find(({ id }) => id === contextId) ??
    (await api.contexts.resolveContext({ collection })).context;
  // A learnt hand knows its language.
  if (!base || base.handId) return contextId;
  return copyOf(base, languages, contexts).catch((error: unknown) => {
    // The system's default reads fewer scripts than Tesseract.
    const tesseract = contexts.find(
      ({ name, userId }) => name === "tesseract" && !userId,
    );
    if (
      contextId ||
      base.userId ||
      !tesseract ||
      !hasCode(error, Code.InvalidArgument)
    )
      throw error;
    return copyOf(tesseract, languages, contexts);
  });
}
