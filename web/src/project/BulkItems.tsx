import {
  Archive,
  CalendarDays,
  GraduationCap,
  RefreshCw,
  Replace,
  Scale,
  UserRound,
} from "lucide-react";
import type { ReactNode } from "react";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { MenuItem } from "../theme";
import { ActivityDialog } from "./ActivityDialog";
import { AssignDialog } from "./AssignDialog";
import { CompareDialog } from "./CompareDialog";
import { LearnDialog } from "./hands/LearnDialog";
import { ReprocessDialog } from "./jobDialogs";
import { PackageDialog } from "./PackageDialog";
import { ReplaceTextDialog } from "./replacing/ReplaceTextDialog";
import type { ScopeProps } from "./scope";

/** The menu items that an item and a collection share. */
export function BulkItems({ scope }: ScopeProps): ReactNode {
  const { approve, release } = useMember().rights;
  return (
    <>
      <MenuItem
        icon={Archive}
        onSelect={() => showDialog(<PackageDialog scope={scope} />)}
      >
        Package for a repository…
      </MenuItem>
      {approve && (
        <MenuItem
          icon={CalendarDays}
          onSelect={() => showDialog(<ActivityDialog scope={scope} />)}
        >
          Activity…
        </MenuItem>
      )}
      {release && (
        <>
          <MenuItem
            icon={UserRound}
            onSelect={() => showDialog(<AssignDialog scope={scope} />)}
          >
            Assign…
          </MenuItem>
          <MenuItem
            icon={Replace}
            onSelect={() => showDialog(<ReplaceTextDialog scope={scope} />)}
          >
            Replace text…
          </MenuItem>
          <MenuItem
            icon={RefreshCw}
            onSelect={() => showDialog(<ReprocessDialog scope={scope} />)}
          >
            Reprocess…
          </MenuItem>
          <MenuItem
            icon={GraduationCap}
            onSelect={() => showDialog(<LearnDialog scope={scope} />)}
          >
            Learn this hand…
          </MenuItem>
          <MenuItem
            icon={Scale}
            onSelect={() => showDialog(<CompareDialog scope={scope} />)}
          >
            Compare contexts…
          </MenuItem>
        </>
      )}
    </>
  );
}
