import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { useMember } from "../app/member";
import { FormDialog } from "../forms/FormDialog";
import { Input, Select } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import type { ProviderDescriptor } from "../gen/scribe/v1/context_pb";
import { formatDate } from "../theme";
import { catalogQuery } from "./catalog";
import { Remove, Section, Table } from "./Section";

const SCOPES = [
  { id: "workspace", label: "The workspace’s jobs" },
  { id: "user", label: "Only my own “Transcribe this line again”" },
];

function NewSecret({
  providers,
}: {
  providers: ProviderDescriptor[];
}): ReactNode {
  const { admin } = useMember().rights;
  return (
    <FormDialog
      title="Add a provider secret"
      verb="Add"
      submit={(fields) =>
        api.auth.createProviderSecret({
          provider: fields.text("provider"),
          name: fields.text("name"),
          apiKey: fields.text("key"),
          scope: fields.text("scope"),
        })
      }
    >
      <Select label="Provider" name="provider" options={providers} />
      <Input label="Name" name="name" maxLength={255} required />
      <Input
        label="The provider’s API key"
        hint="It is stored encrypted, and never shown again."
        name="key"
        type="password"
        autoComplete="new-password"
        minLength={8}
        required
      />
      <Select
        label="Used for"
        name="scope"
        options={SCOPES.slice(admin ? 0 : 1)}
      />
    </FormDialog>
  );
}

export function Secrets(): ReactNode {
  const { admin, release } = useMember().rights;
  const query = useQuery({
    queryKey: ["secrets"],
    queryFn: () => api.auth.listProviderSecrets({}),
  });
  // A provider that requires no key may still take one.
  const providers =
    useQuery(catalogQuery).data?.transcriptionProviders.filter(
      ({ id }) => id !== "tesseract",
    ) ?? [];
  const empty = providers.length
    ? "There are no secrets."
    : "No secret is needed: the operator has set up no outside provider.";
  const add = release &&
    providers.length > 0 && {
      label: "Add a secret",
      dialog: <NewSecret providers={providers} />,
    };
  return (
    <Section
      title="Provider secrets"
      about="Keys for hosted models. Jobs use the workspace’s newest secret for their provider."
      add={add}
    >
      <Loaded query={query}>
        {({ providerSecrets }) => (
          <Table
            columns={["Secret", "Provider", "Belongs to", "Added"]}
            empty={empty}
          >
            {providerSecrets.map(
              ({ id, name, keyHint, provider, scope, createdAt }) => (
                <tr key={id}>
                  <td>
                    <strong>
                      <bdi>{name}</bdi>
                    </strong>
                    <small>
                      <code>…{keyHint}</code>
                    </small>
                  </td>
                  <td>
                    {providers.find((known) => known.id === provider)?.label ??
                      provider}
                  </td>
                  <td>{scope === "user" ? "You" : "The workspace"}</td>
                  <td className="brief muted">{formatDate(createdAt)}</td>
                  <td>
                    {(scope === "user" ? release : admin) && (
                      <Remove
                        verb="Delete"
                        name={name}
                        remove={() =>
                          api.auth.deleteProviderSecret({ secretId: id })
                        }
                      >
                        Calls to this provider fail unless it has another
                        secret.
                      </Remove>
                    )}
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
