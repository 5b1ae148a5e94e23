import { queryOptions } from "@tanstack/react-query";
import { api } from "../api/clients";

export const catalogQuery = queryOptions({
  queryKey: ["catalog"],
  queryFn: () => api.contexts.getModelCatalog({}),
});
