/** The marks that every project has. Any other name is a project's own tag. */
import {
  Brackets,
  CalendarDays,
  CircleHelp,
  CircleDashed,
  type LucideIcon,
  MapPin,
  SpellCheck2,
  Strikethrough,
  Superscript,
  Tag,
  TextCursor,
  Underline,
  UnfoldHorizontal,
  UserRound,
} from "lucide-react";

export interface MarkType {
  label: string;
  icon: LucideIcon;
  letter: string;
  /** What its value is called, if it can have one. */
  value?: string;
  hint?: string;
  /** The key asks for the value at once. */
  asks?: boolean;
}

export const MARK_TYPES = {
  deleted: { label: "Deleted", icon: Strikethrough, letter: "D" },
  added: { label: "Added", icon: TextCursor, letter: "A" },
  unclear: { label: "Unclear", icon: CircleHelp, letter: "U", value: "Reason" },
  gap: { label: "Gap", icon: CircleDashed, letter: "G", value: "Reason" },
  supplied: { label: "Supplied", icon: Brackets, letter: "S", value: "Reason" },
  abbreviation: {
    label: "Abbreviation",
    icon: UnfoldHorizontal,
    letter: "B",
    value: "Expansion",
    hint: "It takes the place of the marked letters in a reading text. Search finds both.",
    asks: true,
  },
  error: {
    label: "Error",
    icon: SpellCheck2,
    letter: "E",
    value: "Correction",
    hint: "It takes the place of the marked letters in a reading text.",
    asks: true,
  },
  superscript: { label: "Superscript", icon: Superscript, letter: "R" },
  underline: { label: "Underline", icon: Underline, letter: "N" },
  person: {
    label: "Person",
    icon: UserRound,
    letter: "P",
    value: "Usual form of the name",
  },
  place: {
    label: "Place",
    icon: MapPin,
    letter: "L",
    value: "Usual form of the name",
  },
  date: {
    label: "Date",
    icon: CalendarDays,
    letter: "T",
    value: "Date",
    hint: "As 1851-02-17, 1851-02 or 1851, if it is known.",
    asks: true,
  },
} satisfies Record<string, MarkType>;

export const OWN_TAG: MarkType = {
  label: "Own tag",
  icon: Tag,
  letter: "O",
  value: "Value",
  asks: true,
};

export function isOwnTag(type: string): boolean {
  return !Object.hasOwn(MARK_TYPES, type);
}

export function markTypeOf(type: string): MarkType {
  return isOwnTag(type)
    ? { ...OWN_TAG, label: type || OWN_TAG.label }
    : MARK_TYPES[type as keyof typeof MARK_TYPES];
}
