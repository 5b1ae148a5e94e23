import {
  Download,
  Ellipsis,
  ExternalLink,
  EyeOff,
  Globe,
  Lock,
  Pencil,
  TableProperties,
  Tag,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import { useMember } from "../app/member";
import { showDialog } from "../forms/dialogs";
import { BulkItems } from "../project/BulkItems";
import { DescribeDialog } from "../project/DescribeDialog";
import { WithholdDialog } from "../project/pageDialogs";
import { itemScope } from "../project/scope";
import { Menu, MenuItem } from "../theme";
import { ExportDialog } from "./ExportDialog";
import {
  DeleteDialog,
  type ItemProps,
  LabelFromFilesDialog,
  RenameDialog,
  UnpublishDialog,
} from "./itemDialogs";
import { PublishDialog } from "./PublishDialog";

export function ItemMenu({ item }: ItemProps): ReactNode {
  const { release } = useMember().rights;
  const empty = !item.progress?.images;
  const opening = (Dialog: (props: ItemProps) => ReactNode) => () =>
    showDialog(<Dialog item={item} />);
  const withhold = (
    <WithholdDialog
      target={{ itemId: item.id }}
      reason={item.withheld?.reason}
    />
  );
  return (
    <Menu label={`Actions for ${item.name}`} icon={Ellipsis}>
      {release && (
        <MenuItem icon={Pencil} onSelect={opening(RenameDialog)}>
          Rename…
        </MenuItem>
      )}
      {release && (
        <MenuItem icon={TableProperties} onSelect={opening(DescribeDialog)}>
          Describe…
        </MenuItem>
      )}
      {release && (
        <MenuItem
          icon={Tag}
          disabled={empty}
          onSelect={opening(LabelFromFilesDialog)}
        >
          Label from file names…
        </MenuItem>
      )}
      <MenuItem
        icon={Download}
        disabled={empty}
        onSelect={opening(ExportDialog)}
      >
        Export…
      </MenuItem>
      {release && (
        <MenuItem
          icon={Globe}
          disabled={empty}
          onSelect={opening(PublishDialog)}
        >
          Publish…
        </MenuItem>
      )}
      {item.manifestUrl && (
        <MenuItem
          icon={ExternalLink}
          onSelect={() => open(item.manifestUrl, "_blank", "noreferrer")}
        >
          Open the public manifest
        </MenuItem>
      )}
      {release && item.manifestUrl && (
        <MenuItem icon={EyeOff} onSelect={opening(UnpublishDialog)}>
          Unpublish…
        </MenuItem>
      )}
      <BulkItems scope={itemScope(item)} />
      {release && <hr />}
      {release && (
        <MenuItem icon={Lock} onSelect={() => showDialog(withhold)}>
          {item.withheld ? "Lift the withholding…" : "Withhold…"}
        </MenuItem>
      )}
      {release && (
        <MenuItem icon={Trash2} danger onSelect={opening(DeleteDialog)}>
          Delete…
        </MenuItem>
      )}
    </Menu>
  );
}
