import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../api/clients";
import type { Fields } from "../forms/action";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import { showOnce } from "../forms/report";
import type { CreateAPIKeyResponse } from "../gen/scribe/v1/auth_pb";
import { Check, formatDate } from "../theme";
import { RoleSelect } from "./RoleSelect";
import { Remove, Section, Table } from "./Section";

/** Those that a key can use. The others belong to RPCs for signed-in people or external tokens. */
const SCOPES = [
  "items:read",
  "items:create",
  "items:write",
  "admin:webhooks",
  "annotations:read",
  "annotations:write",
  "transcription:read",
  "transcription:write",
  "contexts:read",
  "contexts:write",
];

async function createKey(fields: Fields): Promise<CreateAPIKeyResponse> {
  const [scopes, lastDay] = [fields.all("scope"), fields.text("expires")];
  if (!scopes.length) throw new Error("Choose at least one scope.");
  const expiresAt = lastDay && new Date(`${lastDay}T23:59:59`).toISOString();
  return api.auth.createAPIKey({
    name: fields.text("name"),
    role: fields.text("role"),
    scopes,
    expiresAt,
  });
}

function NewKey(): ReactNode {
  const [everyScope, setEveryScope] = useState(true);
  return (
    <FormDialog
      title="New API key"
      verb="Create"
      submit={createKey}
      onDone={({ key }) =>
        showOnce("Your API key", key, "Send it in the X-Scribe-API-Key header.")
      }
    >
      <Input
        label="Name"
        hint="What will use it."
        name="name"
        maxLength={255}
        required
      />
      <RoleSelect initial="read" />
      <Input
        label="Last day"
        hint="Leave it empty for a key that does not expire."
        name="expires"
        type="date"
      />
      <Check
        label="Every scope of the role"
        name="scope"
        value="*"
        checked={everyScope}
        onChange={(event) => setEveryScope(event.target.checked)}
      />
      {!everyScope && (
        <fieldset className="columns">
          <legend>Scopes</legend>
          {SCOPES.map((scope) => (
            <Check key={scope} label={scope} name="scope" value={scope} />
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}

export function Keys(): ReactNode {
  const query = useQuery({
    queryKey: ["keys"],
    queryFn: () => api.auth.listAPIKeys({}),
  });
  return (
    <Section
      title="API keys"
      about="For scripts and other systems. A key works in this workspace only."
      add={{ label: "New key", dialog: <NewKey /> }}
    >
      <Loaded query={query}>
        {({ apiKeys }) => (
          <Table
            columns={["Key", "Role and scopes", "Created", "Expires"]}
            empty="There are no keys."
          >
            {apiKeys.map(
              ({ id, name, keyPrefix, role, scopes, createdAt, expiresAt }) => (
                <tr key={id}>
                  <td>
                    <strong>
                      <bdi>{name}</bdi>
                    </strong>
                    <small>
                      <code>{keyPrefix}…</code>
                    </small>
                  </td>
                  <td>
                    {role}
                    <small>
                      {scopes.includes("*")
                        ? "Every scope"
                        : scopes.join(", ") || "No scope"}
                    </small>
                  </td>
                  <td className="brief muted">{formatDate(createdAt)}</td>
                  <td className="brief muted">
                    {expiresAt ? formatDate(expiresAt) : "Never"}
                  </td>
                  <td>
                    <Remove
                      verb="Revoke"
                      name={name}
                      remove={() => api.auth.deleteAPIKey({ keyId: id })}
                    >
                      Whatever uses this key is refused from its next request
                      on.
                    </Remove>
                  </td>
                </tr>
              ),
            )}
          </Table>
        )}
      </Loaded>
    </Section>
  );
}
