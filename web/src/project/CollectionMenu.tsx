import {
  Ellipsis,
  ExternalLink,
  EyeOff,
  Globe,
  Search,
  Sheet,
} from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { searchLink } from "../api/links";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import type { Collection } from "../gen/scribe/v1/project_pb";
import { Menu, MenuItem } from "../theme";
import { BulkItems } from "./BulkItems";
import { PublishManyDialog, UnlistDialog } from "./collectionDialogs";
import { collectionScope } from "./scope";
import { SheetDialog } from "./SheetDialog";

export function CollectionMenu({
  collection: { path, iiifUrl, homepageUrl },
}: {
  collection: Collection;
}): ReactNode {
  const { release } = useMember().rights;
  const [, navigate] = useLocation();
  const scope = collectionScope(path);
  return (
    <Menu label={`Actions for ${scope.name}`} icon={Ellipsis}>
      {path && (
        <MenuItem
          icon={Search}
          onSelect={() => navigate(searchLink({ collection: path }))}
        >
          Search its text
        </MenuItem>
      )}
      {release && (
        <MenuItem
          icon={Sheet}
          onSelect={() => showDialog(<SheetDialog scope={scope} />)}
        >
          Apply a spreadsheet…
        </MenuItem>
      )}
      {release && (
        <MenuItem
          icon={Globe}
          onSelect={() => showDialog(<PublishManyDialog scope={scope} />)}
        >
          Publish…
        </MenuItem>
      )}
      {homepageUrl && (
        <MenuItem
          icon={ExternalLink}
          onSelect={() => open(homepageUrl, "_blank", "noreferrer")}
        >
          Open the reading page
        </MenuItem>
      )}
      {iiifUrl && (
        <MenuItem
          icon={ExternalLink}
          onSelect={() => open(iiifUrl, "_blank", "noreferrer")}
        >
          Open the public Collection
        </MenuItem>
      )}
      {release && iiifUrl && (
        <MenuItem
          icon={EyeOff}
          onSelect={() => showDialog(<UnlistDialog scope={scope} />)}
        >
          Unlist…
        </MenuItem>
      )}
      <BulkItems scope={scope} />
    </Menu>
  );
}
