import { queryOptions } from "@tanstack/react-query";
import { api } from "../../api/clients";
import { ITEMS } from "../../api/itemQuery";
import {
  type GetLearningResponse,
  type Hand,
  HandStatus,
} from "../../gen/scribe/v1/hand_pb";
import type { Selection } from "../scope";

export function beingLearnt(hands: Hand[] = []): Hand | undefined {
  return hands.find(({ status }) => status === HandStatus.LEARNING);
}

/** Learning sends no events, so it is asked after while it runs or may start by itself. */
function pollingInterval(learning?: GetLearningResponse): number | false {
  if (beingLearnt(learning?.hands)) return 1500;
  return !!learning?.keepLearning && 15_000;
}

export function learningQuery(selection: Selection) {
  return queryOptions({
    queryKey: [ITEMS, "learning", selection],
    queryFn: () => api.hands.getLearning({ selection }),
    refetchInterval: ({ state }) => pollingInterval(state.data),
  });
}

export function rate(errors: number, characters: number): string {
  return `${((100 * errors) / Math.max(characters, 1)).toFixed(1)}%`;
}

/** Its errors in a few words. Empty for a hand that took no exam. */
export function ratesOf({ exam }: Hand): string {
  if (!exam) return "";
  const after = rate(exam.errorsAfter, exam.characters);
  return exam.errorsBefore === undefined
    ? `${after} wrong`
    : `${rate(exam.errorsBefore, exam.characters)} wrong before, ${after} after`;
}
