import { Code } from "@connectrpc/connect";
import { QueryCache, QueryClient, queryOptions } from "@tanstack/react-query";
import { api } from "./clients";
import { hasCode, isUnreachable } from "./errors";
import { addressAdministrator } from "./wording";
import { settleWorkspace } from "./workspace";

export const queryClient: QueryClient = new QueryClient({
  // Asking who is signed in then leads to the sign-in screen.
  queryCache: new QueryCache({
    onError: (error, { queryKey }) =>
      queryKey[0] !== "me" &&
      hasCode(error, Code.Unauthenticated) &&
      queryClient.invalidateQueries(meQuery),
  }),
  defaultOptions: {
    queries: {
      // A refusal would only be refused again.
      retry: (failures, error) =>
        failures < 2 &&
        (isUnreachable(error) || hasCode(error, Code.ResourceExhausted)),
      // A server on this machine answers without a network.
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

export const meQuery = queryOptions({
  queryKey: ["me"],
  async queryFn() {
    const me = await api.auth.getAuthMe({});
    if (me.workspace) settleWorkspace(String(me.workspace.id));
    addressAdministrator(!!me.user?.isAdmin);
    return me;
  },
  staleTime: 60_000,
});

export const workspacesQuery = queryOptions({
  queryKey: ["workspaces"],
  queryFn: async () => (await api.workspaces.listWorkspaces({})).workspaces,
});

/** Every page of a list that is known to be short, or every part of work on many items. */
export async function allPages<Page extends { nextPageToken: string }>(
  list: (page: { pageSize: number; pageToken: string }) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  do
    pages.push(
      await list({
        pageSize: 100,
        pageToken: pages.at(-1)?.nextPageToken ?? "",
      }),
    );
  while (pages.at(-1)?.nextPageToken);
  return pages;
}

/** One count, added up over the parts of some work. */
export function totalOf<Key extends string>(
  parts: readonly Record<NoInfer<Key>, number>[],
  key: Key,
): number {
  return parts.reduce((sum, part) => sum + part[key], 0);
}

export const contextsQuery = queryOptions({
  queryKey: ["contexts"],
  queryFn: async () =>
    (await allPages(api.contexts.listContexts)).flatMap(
      (page) => page.contexts,
    ),
});

/** 0, for the default, in place of a context that has been deleted. Without a list, nothing is known to be. */
export function stillThere(
  contextId: bigint,
  contexts: { id: bigint }[],
): bigint {
  return !contexts.length || contexts.some(({ id }) => id === contextId)
    ? contextId
    : 0n;
}

export function membersQuery(workspaceId: bigint) {
  return queryOptions({
    queryKey: ["members"],
    queryFn: () => api.workspaces.listWorkspaceMembers({ workspaceId }),
  });
}
