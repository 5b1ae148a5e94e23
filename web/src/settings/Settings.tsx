import {
  BookOpen,
  ChartNoAxesColumn,
  CircleUser,
  GraduationCap,
  KeyRound,
  LockKeyhole,
  ScanText,
  Users,
  Webhook,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useMember } from "../app/member";
import { Notice } from "../theme";
import { Account } from "./Account";
import { AllGuidelines } from "./AllGuidelines";
import { Contexts } from "./Contexts";
import { Hands } from "./Hands";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { Secrets } from "./Secrets";
import { Usage } from "./Usage";
import { Webhooks } from "./Webhooks";
import "./settings.css";

const SECTIONS = [
  { id: "members", label: "Members", icon: Users, Screen: Members },
  {
    id: "guidelines",
    label: "Guidelines",
    icon: BookOpen,
    Screen: AllGuidelines,
  },
  { id: "contexts", label: "Contexts", icon: ScanText, Screen: Contexts },
  { id: "hands", label: "Hands", icon: GraduationCap, Screen: Hands },
  {
    id: "secrets",
    label: "Provider secrets",
    icon: LockKeyhole,
    Screen: Secrets,
  },
  {
    id: "keys",
    label: "API keys",
    icon: KeyRound,
    Screen: Keys,
    forAdmins: true,
  },
  {
    id: "webhooks",
    label: "Webhooks",
    icon: Webhook,
    Screen: Webhooks,
    forAdmins: true,
  },
  { id: "usage", label: "Usage", icon: ChartNoAxesColumn, Screen: Usage },
  { id: "account", label: "Your account", icon: CircleUser, Screen: Account },
];

export function Settings({
  section = "members",
}: {
  section?: string;
}): ReactNode {
  const { admin } = useMember().rights;
  const sections = SECTIONS.filter(({ forAdmins }) => admin || !forAdmins);
  const current = sections.find(({ id }) => id === section);
  return (
    <main className="screen settings">
      <title>{`${current?.label ?? "Settings"} · Scribe`}</title>
      <div className="masthead">
        <h1>Settings</h1>
      </div>
      <nav className="sections" aria-label="Settings">
        {sections.map(({ id, label, icon: Icon }) => (
          <Link key={id} href={`/settings/${id}`} aria-current={id === section}>
            <Icon aria-hidden />
            {label}
          </Link>
        ))}
      </nav>
      <div className="body">
        {current ? (
          <current.Screen />
        ) : (
          <Notice tone="warning">
            There is no such section, or it is for the workspace’s admins.
          </Notice>
        )}
      </div>
    </main>
  );
}
