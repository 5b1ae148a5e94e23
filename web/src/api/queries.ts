import { Code } from "@connectrpc/connect";
import { QueryClient, queryOptions } from "@tanstack/react-query";
import type { Context } from "../gen/scribe/v1/context_pb";
import { api } from "./clients";
import { hasCode, isUnreachable } from "./errors";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // A refusal would only be refused again.
      retry: (failures, error) => failures < 2 && (isUnreachable(error) || hasCode(error, Code.ResourceExhausted)),
      // A server on this machine answers without a network.
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

export const meQuery = queryOptions({ queryKey: ["me"], queryFn: () => api.auth.getAuthMe({}), staleTime: 60_000 });

export const contextsQuery = queryOptions({
  queryKey: ["contexts"],
  async queryFn() {
    const contexts: Context[] = [];
    let pageToken = "";
    do {
      const page = await api.contexts.listContexts({ pageSize: 100, pageToken });
      contexts.push(...page.contexts);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return contexts;
  },
});
