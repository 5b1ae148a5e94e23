import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/clients";
import { FREQUENT_EVENTS, OCCASIONAL_EVENTS, PREFIX } from "../api/events";
import { useMember } from "../app/member";
import type { Fields } from "../forms/action";
import { showDialog } from "../forms/dialogs";
import { FormDialog } from "../forms/FormDialog";
import { Input } from "../forms/Input";
import { Loaded } from "../forms/Loaded";
import { showOnce } from "../forms/report";
import {
  WebhookDeliveryStatus,
  type WebhookSubscription,
} from "../gen/scribe/v1/webhook_pb";
import { randomHex } from "../state/randomHex";
import { Button, Check, count, formatTime } from "../theme";
import { Remove, Section, Table } from "./Section";

const SECRET_BYTES = 32;
const POLL_MS = 5000;

function NewWebhook(): ReactNode {
  const workspaceId = useMember().workspace.id;
  async function create(fields: Fields): Promise<string> {
    const eventTypes = fields.all("type");
    if (!eventTypes.length) throw new Error("Choose at least one event.");
    const secret = randomHex(SECRET_BYTES);
    await api.webhooks.createWebhook({
      workspaceId,
      targetUrl: fields.text("url"),
      secret,
      eventTypes,
    });
    return secret;
  }
  return (
    <FormDialog
      title="New webhook"
      verb="Create"
      submit={create}
      onDone={(secret) =>
        showOnce(
          "Signing secret",
          secret,
          "The receiver checks each X-Scribe-Signature with it.",
        )
      }
    >
      <Input
        label="URL"
        hint="A public HTTPS address."
        name="url"
        type="url"
        placeholder="https://"
        maxLength={2048}
        required
      />
      <fieldset className="columns">
        <legend>Events</legend>
        {[...OCCASIONAL_EVENTS, ...FREQUENT_EVENTS].map((type) => (
          <Check
            key={type}
            label={type}
            name="type"
            value={PREFIX + type}
            defaultChecked={OCCASIONAL_EVENTS.includes(type)}
          />
        ))}
      </fieldset>
    </FormDialog>
  );
}

function Undelivered({
  webhook: { id: webhookId, workspaceId },
}: {
  webhook: WebhookSubscription;
}): ReactNode {
  const query = useQuery({
    queryKey: ["deliveries", String(webhookId)],
    queryFn: () =>
      api.webhooks.listWebhookDeliveries({ workspaceId, webhookId }),
  });
  return (
    <FormDialog
      title="Undelivered events"
      verb="Send all again"
      submit={() =>
        api.webhooks.resendWebhookDelivery({ workspaceId, webhookId })
      }
    >
      <Loaded query={query}>
        {({ deliveries, nextPageToken }) => (
          <ul className="deliveries" aria-label="Deliveries" tabIndex={0}>
            {deliveries.map(
              ({
                id,
                eventType,
                status,
                attemptCount,
                errorMessage,
                createdAt,
              }) => (
                <li key={id}>
                  <strong>{eventType.replace(PREFIX, "")}</strong>{" "}
                  <span className="muted">{formatTime(createdAt)}</span>
                  <small>
                    {status === WebhookDeliveryStatus.FAILED
                      ? "Given up"
                      : "Waiting"}{" "}
                    after {count(attemptCount, "attempt")}
                    {errorMessage && `: ${errorMessage}`}
                  </small>
                </li>
              ),
            )}
            {nextPageToken && (
              <li className="muted">Older ones are not listed.</li>
            )}
            {!deliveries.length && (
              <li className="muted">Everything has been delivered.</li>
            )}
          </ul>
        )}
      </Loaded>
    </FormDialog>
  );
}

function Row({ webhook }: { webhook: WebhookSubscription }): ReactNode {
  const {
    id: webhookId,
    workspaceId,
    targetUrl,
    eventTypes,
    pendingDeliveries,
    failedDeliveries,
    expiredDeliveries,
    lastDeliveredAt,
  } = webhook;
  return (
    <tr>
      <td>
        <strong>{targetUrl}</strong>
        <small>
          {eventTypes.map((type) => type.replace(PREFIX, "")).join(", ")}
        </small>
      </td>
      <td className="brief">
        <span className="muted">{formatTime(lastDeliveredAt) || "Never"}</span>
        <span className="badges">
          {pendingDeliveries > 0 && (
            <span className="badge warning">{pendingDeliveries} waiting</span>
          )}
          {expiredDeliveries > 0 && (
            <span className="badge danger">
              {expiredDeliveries.toString()} expired undelivered
            </span>
          )}
          {failedDeliveries > 0 && (
            <span className="badge danger">{failedDeliveries} failed</span>
          )}
        </span>
      </td>
      <td>
        {pendingDeliveries + failedDeliveries > 0 && (
          <Button onClick={() => showDialog(<Undelivered webhook={webhook} />)}>
            Review
          </Button>
        )}
        <Remove
          verb="Delete"
          name="this webhook"
          remove={() => api.webhooks.deleteWebhook({ workspaceId, webhookId })}
        >
          {targetUrl} gets no more events, not even those that are waiting.
        </Remove>
      </td>
    </tr>
  );
}

export function Webhooks(): ReactNode {
  const workspaceId = useMember().workspace.id;
  const query = useQuery({
    queryKey: ["webhooks"],
    queryFn: () => api.webhooks.listWebhooks({ workspaceId }),
    refetchInterval: POLL_MS,
  });
  return (
    <Section
      title="Webhooks"
      about="Scribe posts signed events to these addresses, and tries again when one is down."
      add={{ label: "New webhook", dialog: <NewWebhook /> }}
    >
      <Loaded query={query}>
        {({ webhooks }) => (
          <Table
            columns={["Receiver", "Last delivery"]}
            empty="There are no webhooks."
          >
            {webhooks.map((webhook) => (
              <Row key={webhook.id} webhook={webhook} />
            ))}
          </Table>
        )}
      </Loaded>
    </Section>
  );
}
