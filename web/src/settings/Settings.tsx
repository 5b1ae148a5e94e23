import {
  BookOpen,
  ChartNoAxesColumn,
  CircleUser,
  Globe,
  GraduationCap,
  KeyRound,
  LockKeyhole,
  type LucideIcon,
  ScanText,
  Trash2,
  Users,
  Webhook,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Rights } from "../api/roles";
import { useMember } from "../app/member";
import { Notice } from "../theme";
import { Account } from "./Account";
import { AllGuidelines } from "./AllGuidelines";
import { Contexts } from "./Contexts";
import { Hands } from "./Hands";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { PublicSite } from "./PublicSite";
import { Secrets } from "./Secrets";
import { Trash } from "./Trash";
import { Usage } from "./Usage";
import { Webhooks } from "./Webhooks";
import "./settings.css";

const SECTIONS: {
  id: string;
  label: string;
  icon: LucideIcon;
  Screen: () => ReactNode;
  needs?: keyof Rights;
}[] = [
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
    id: "site",
    label: "Public site",
    icon: Globe,
    Screen: PublicSite,
    needs: "admin",
  },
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
    needs: "admin",
  },
  {
    id: "webhooks",
    label: "Webhooks",
    icon: Webhook,
    Screen: Webhooks,
    needs: "admin",
  },
  {
    id: "trash",
    label: "Trash",
    icon: Trash2,
    Screen: Trash,
    needs: "release",
  },
  { id: "usage", label: "Usage", icon: ChartNoAxesColumn, Screen: Usage },
  { id: "account", label: "Your account", icon: CircleUser, Screen: Account },
];

export function Settings({
  section = "members",
}: {
  section?: string;
}): ReactNode {
  const { rights } = useMember();
  const sections = SECTIONS.filter(({ needs }) => !needs || rights[needs]);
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
            There is no such section, or your role cannot open it.
          </Notice>
        )}
      </div>
    </main>
  );
}
